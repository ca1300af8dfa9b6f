package e2e

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestEightStepsTakeTenCalls(t *testing.T) {
	everyRoute(t, func(t *testing.T, _ *mcptest.Machine, connect connector) {
		c := connect(nil)
		titles := []string{"Wash", "Peel", "Chop", "Fry", "Season", "Simmer", "Blend", "Serve"}
		reply := c.Call("create_plan", args{"goal": "Make soup", "constraints": "No salt", "steps": titles, "start": true})
		calls, id := 1, reply.PlanID
		for i := 0; reply.Step != nil; i++ {
			assert.Equal(t, titles[i], reply.Step.Title)
			if i > 0 {
				assert.Equal(t, "No salt", reply.Constraints)
				assert.Equal(t, "did "+titles[i-1], reply.Step.Inputs[0].Result)
			}
			reply = c.Call("execute_step", args{"plan_id": id, "step_id": reply.Step.ID, "claim": reply.Step.Claim, "status": "completed", "result": "did " + titles[i]})
			calls++
		}
		assert.Equal(t, "ready_to_aggregate", reply.State)
		assert.Equal(t, "completed", c.Call("aggregate", args{"plan_id": id, "answer": "Soup"}).State)
		assert.Equal(t, 10, calls+1)
		assert.Len(t, c.Call("aggregate", args{"plan_id": id}).Results, 8)
	})
}

func TestPromptsAndResources(t *testing.T) {
	everyRoute(t, func(t *testing.T, _ *mcptest.Machine, connect connector) {
		c := connect(nil)
		assert.Contains(t, c.Session.InitializeResult().Instructions[:250], "Do not plan a one-step task")
		for name, argument := range map[string]string{"plan": "task", "plan_and_solve": "task", "resume": "plan_id", "review": "plan_id"} {
			prompt, err := c.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: map[string]string{argument: "x{guidance}y"}})
			require.NoError(t, err)
			assert.Contains(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "x{guidance}y")
		}
		_, err := c.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "plan"})
		assert.ErrorContains(t, err, "needs the argument task")

		id := c.Create("Make soup", "Peel the leeks")
		listed, err := c.Session.ListResources(t.Context(), nil)
		require.NoError(t, err)
		require.Len(t, listed.Resources, 1)
		read, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "planstep://plans/" + id})
		require.NoError(t, err)
		assert.Equal(t, "text/markdown", read.Contents[0].MIMEType)
		assert.Contains(t, read.Contents[0].Text, "Peel the leeks")
		_, err = c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "planstep://plans/none"})
		assert.ErrorContains(t, err, "unknown_plan")
	})
}

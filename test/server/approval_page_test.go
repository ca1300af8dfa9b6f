//go:build unix

package server

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const pageIsOpen = "the approval page is open"

var gatedPlan = mcptest.Args{"goal": "Deploy", "steps": []mcptest.Args{{"id": "go & #live", "title": "Go live", "approval": true}}}

func TestApprovalWithNothingButTheServer(t *testing.T) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		t.Run(era, func(t *testing.T) {
			m := mcptest.New(t)
			desktop := inspectortest.NewDesktop(t, m)
			c := m.StdioHost(mcptest.Host{Era: era})
			id := c.Create("Deploy", "Build", mcptest.Args{"id": "go & #live", "title": "Go live", "approval": true})
			assert.Empty(t, desktop.Opened(), "nothing is held yet")

			take := mcptest.Args{"plan_id": id, "step_id": "go & #live"}
			replies := []string{c.Complete(id, "1").Text, c.Call("execute_step", mcptest.Args{"plan_id": id}).Text, c.Refused("approval_required", "execute_step", take)}
			page := inspectortest.At(t, desktop.Await(1))
			assert.Equal(t, [2]string{id, "go & #live"}, [2]string{page.PlanID, page.StepID})
			for _, reply := range replies {
				assert.Contains(t, reply, pageIsOpen)
			}

			require.Equal(t, http.StatusOK, page.Decide(page.Hold(id, page.StepID), true, "").Status)
			taken := c.Call("execute_step", take)
			assert.True(t, taken.Step.Approved)
			replies = append(replies, taken.Text, c.Call("get_plan", mcptest.Args{"plan_id": id, "history": true}).Text, fmt.Sprint(c.Cmd.Stderr))
			for _, said := range replies {
				assert.NotContains(t, said, page.Token)
			}
			assert.Len(t, desktop.Opened(), 1)
		})
	}
}

func TestEachNewHoldOpensThePageOnce(t *testing.T) {
	m := mcptest.New(t)
	desktop := inspectortest.NewDesktop(t, m)
	c := m.Stdio()
	created := c.Call("create_plan", mcptest.Args{"goal": "Deploy", "approval": true, "steps": []string{"Build", "Go live"}})
	assert.Contains(t, created.Next, pageIsOpen)
	page := inspectortest.At(t, desktop.Await(1))
	assert.Empty(t, page.StepID, "it is the plan that waits")
	require.Equal(t, http.StatusOK, page.Decide(page.Hold(page.PlanID, ""), false, "Too risky").Status)

	revised := c.Call("update_plan", mcptest.Args{"plan_id": page.PlanID, "explanation": "Safer", "changes": []mcptest.Args{{"op": "edit", "id": "1", "title": "Build and test"}}})
	assert.Contains(t, revised.Next, pageIsOpen)
	c.Call("execute_step", mcptest.Args{"plan_id": page.PlanID})
	assert.Equal(t, page.Root, inspectortest.At(t, desktop.Await(2)).Root)
}

func TestThePageStaysShut(t *testing.T) {
	asks := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}}
	withEnv := func(variable string) func(*mcptest.Machine) *mcptest.Client {
		return func(m *mcptest.Machine) *mcptest.Client {
			m.Env = append(m.Env, variable)
			return m.Stdio()
		}
	}
	for name, connect := range map[string]func(*mcptest.Machine) *mcptest.Client{
		"by the setting":            func(m *mcptest.Machine) *mcptest.Client { return m.Stdio("--open-browser=false") },
		"if the host can ask":       func(m *mcptest.Machine) *mcptest.Client { return m.StdioHost(mcptest.Host{Options: asks}) },
		"over HTTP":                 func(m *mcptest.Machine) *mcptest.Client { return mcptest.Connect(t, m.HTTP().URL, mcptest.Host{}) },
		"if the browser is missing": withEnv("BROWSER=/absent/browser"),
	} {
		m := mcptest.New(t)
		desktop := inspectortest.NewDesktop(t, m)
		c := connect(m)
		created := c.Call("create_plan", gatedPlan)
		assert.Contains(t, created.Next, "planstep approve", name)
		assert.NotContains(t, created.Next, pageIsOpen, name)
		assert.Empty(t, desktop.Opened(), name)
		if c.Cmd != nil {
			assert.NotContains(t, fmt.Sprint(c.Cmd.Stderr), "token=", name)
		}
	}
}

package teamtest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// Steer has a person, through run, steer a plan in each way while an agent works on it.
// Each time, the agent's very next reply must have their words. It returns the plan's id.
func Steer(t *testing.T, agent *mcptest.Client, run func(args ...string) string) string {
	id := agent.Create("Ship the release",
		args{"id": "tag", "title": "Tag it", "approval": true}, args{"id": "notes", "title": "Write the notes"},
		args{"id": "sign", "title": "Sign it", "checks": []string{"file:signature"}})
	execute := func(step, status, result string) mcptest.Reply {
		reply, err := agent.Try("execute_step", args{"plan_id": id, "step_id": step, "status": status, "result": result})
		require.NoError(t, err)
		return reply
	}

	run("deny", id, "tag", "--yes", "--reason", "Not on a Friday")
	reply := execute("", "", "")
	assert.Equal(t, []string{"denial tag: Not on a Friday"}, reply.Said())
	assert.Contains(t, reply.Messages[0].From, "(on the command line)")
	assert.Contains(t, reply.Next, `step "tag" is denied by a person`)

	run("step", "reopen", id, "tag", "--reason", "It is Monday")
	run("approve", id, "tag", "--yes", "--reason", "Tag it rc1, not final")
	assert.Equal(t, []string{"edit tag: Reopened this step. It is Monday", "approval tag: Tag it rc1, not final"},
		execute("", "", "").Said())

	reply = execute("tag", "needs_input", "Which commit?")
	assert.Equal(t, "needs_approval", reply.State)
	assert.Empty(t, reply.Said())
	assert.Contains(t, run("answer", id, "tag", "The merge"), "Which commit?")
	reply = execute("", "", "")
	assert.Equal(t, []string{"answer tag: The merge"}, reply.Said())
	require.NotNil(t, reply.Step)
	assert.Equal(t, []struct{ Question, Answer string }{{"Which commit?", "The merge"}}, reply.Step.Questions)

	run("note", id, "Thank the translators")
	assert.Equal(t, []string{"note: Thank the translators"}, execute("tag", "completed", "Tagged rc1").Said())

	run("step", "edit", id, "notes", "--details", "One page")
	reply = execute("notes", "completed", "Ten pages")
	assert.True(t, reply.HasCode("stale_claim"), reply.Text)
	assert.Equal(t, []string{"edit notes: Edited this step.\ndetails: One page\nThis ended the claim on \"notes\"."}, reply.Said())
	assert.Equal(t, "One page", execute("", "", "").Step.Details)

	run("step", "done", id, "notes", "--result", "I wrote them")
	run("step", "done", id, "sign")
	agent.Refused("unread_message", "aggregate", args{"plan_id": id, "answer": "Shipped"})
	reply = agent.Call("aggregate", args{"plan_id": id, "answer": "Shipped"})
	assert.Equal(t, "completed", reply.State)
	assert.Len(t, reply.Messages, 2)
	assert.False(t, agent.Call("get_plan", args{"plan_id": id, "step_id": "sign"}).Step.Verified)
	assert.Equal(t, []string{"note: Thank the translators"}, agent.Call("get_plan", args{"plan_id": id}).Said())
	return id
}

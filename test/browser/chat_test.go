//go:build browser

package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/chattest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestAPersonSteersInTheChat(t *testing.T) {
	t.Run("on stdio", func(t *testing.T) {
		c := mcptest.New(t).StdioHost(chattest.Host(mcptest.Modern))
		steerInTheChat(t, c, c)
	})
	t.Run("in an older host, across two replicas", func(t *testing.T) {
		o := teamtest.NewOperator(t, "")
		approver, executor := o.Token("pat", "acme", "approver"), o.Token("bot", "acme", "executor")
		steerInTheChat(t, teamtest.Connect(t, o.Replica().URL, approver, chattest.Host(mcptest.Legacy)),
			teamtest.Connect(t, o.Replica().URL, executor, mcptest.Host{}))
	})
}

func steerInTheChat(t *testing.T, host, agent *mcptest.Client) {
	chat := showInChat(t, host, "create_plan", args{"goal": "Ship version 2.4", "steps": []any{
		args{"id": "build", "title": "Build and test"},
		args{"id": "tag", "title": "Tag the release", "details": "Tag main as v2.4.0.", "approval": true},
		args{"id": "notes", "title": "Publish the notes"},
	}})
	id, view := chat.reply.PlanID, chat.view
	execute := func(step, status, result string) mcptest.Reply {
		return agent.Call("execute_step", args{"plan_id": id, "step_id": step, "status": status, "result": result})
	}
	// Each act ends in an offer to wake the agent, which shows that the server has it.
	act := func(box, words, button string) {
		view.typeInto(box, words)
		view.click(button)
		view.click("#wake button")
		view.until("!" + element("#wake"))
	}

	view.sees("#summary", "Ship version 2.4", "0 of 3 steps")
	execute("build", "completed", "All 412 tests pass.")
	view.click("#review")
	view.sees("#question", "Tag the release", "All 412 tests pass.")
	chat.host.picture("chat")
	view.until("![...document.querySelectorAll('.edits, #sidebar')].some(e => e.checkVisibility())")
	act("#reason", "Not on a Friday", "#deny")
	assert.Equal(t, []string{"denial tag: Not on a Friday"}, execute("", "", "").Said())
	assert.Contains(t, eval[string](chat.host, "said[0]"), id)

	agent.Call("update_plan", args{"plan_id": id, "explanation": "It is Monday",
		"changes": []args{{"op": "reopen", "id": "tag"}}})
	act("#reason", "As rc1, not final", "#approve")
	reply := execute("", "", "")
	assert.Equal(t, []string{"approval tag: As rc1, not final"}, reply.Said())
	assert.Contains(t, reply.Messages[0].From, "(in the chat view)")
	assert.True(t, reply.Step.Approved)

	execute("tag", "needs_input", "Which <b>commit</b>?")
	view.sees("#asking", "Which <b>commit</b>?")
	act("#reply", "The merge", "#send-answer")
	assert.Equal(t, []string{"answer tag: The merge"}, execute("", "", "").Said())

	act("#step-note", "Sign the tag", "#send-step-note")
	view.click("#close")
	view.click("#tab-messages")
	act("#plan-note", "Thank the translators", "#send-plan-note")
	assert.Equal(t, []string{"note tag: Sign the tag", "note: Thank the translators"},
		execute("tag", "completed", "Done").Said())

	execute("notes", "completed", "Done")
	agent.Call("aggregate", args{"plan_id": id, "answer": "See [the notes](https://notes.invalid/2.4)."})
	view.click("#tab-answer")
	view.click("article a")
	chat.host.until("opened[0] === 'https://notes.invalid/2.4'")
	eval[any](chat.host, "bridge.setHostContext({theme: 'dark'})")
	view.until("document.documentElement.dataset.theme === 'dark'")
	view.sees("#summary", "3 of 3 steps")
	assert.True(t, eval[bool](chat.host, "bridge.teardownResource({}).then(() => true)"))
}

func TestAChatViewLeftOpenRenewsItsToken(t *testing.T) {
	c := mcptest.New(t).StdioHost(chattest.Host(mcptest.Modern))
	id := c.Create("Deploy", goLive)
	chat := showInChat(t, c, "get_plan", args{"plan_id": id})
	chat.view.sees("#approve")
	eval[any](chat.view, "{ const now = Date.now; Date.now = () => now() + 2 * 3600_000; } null")
	eval[any](chat.host, "calls.length = 0")
	chat.view.click("#approve")
	chat.view.sees("#wake")
	assert.Equal(t, []string{"hold", "decision"},
		eval[[]string](chat.host, "calls.map(call => call.operation).filter(name => name !== 'plan').slice(0, 2)"))
	require.True(t, c.Call("execute_step", args{"plan_id": id}).Step.Approved)
}

func TestAChatViewOnlyWatchesForAnExecutor(t *testing.T) {
	o := teamtest.NewOperator(t, "")
	c := teamtest.Connect(t, o.Replica().URL, o.Token("bot", "acme", "executor"), chattest.Host(mcptest.Modern))
	view := showInChat(t, c, "create_plan", args{"goal": "Deploy", "steps": []any{goLive}}).view
	view.sees("#decision", "Only an approver")
	assert.Zero(t, view.count("#approve, #step-note"))
}

func TestAChatViewOfARefusedCallShowsNoOtherPlan(t *testing.T) {
	c := mcptest.New(t).StdioHost(chattest.Host(mcptest.Modern))
	c.Create("Deploy", goLive)
	chat := showInChat(t, c, "create_plan", args{"steps": []any{}})
	chat.view.sees("#no-plan", "no plan to show")
	assert.Zero(t, eval[int](chat.host, "calls.length"))
}

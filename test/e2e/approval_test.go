package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func gated(s args) args { return with(s, args{"approval": true}) }

func (p testPlan) assertHeld(t *testing.T, stepID string) {
	t.Helper()
	assert.Equal(t, "needs_approval", p.step(stepID).Status)
	p.Refused("approval_required", "execute_step", p.args(args{"step_id": stepID, "take_over": true}))
	p.Refused("approval_required", "execute_step", p.report(stepID, "completed"))
}

func TestAHeldStepWaitsForAPerson(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, step("a"), gated(step("b", "a")))
	assert.Contains(t, m.Try("", "approve", p.id, "b", "--yes").Stderr, "prerequisites")
	reply := p.send("a", "completed")
	assert.Nil(t, reply.Step)
	assert.Equal(t, "needs_approval", reply.State)
	assert.Contains(t, reply.Next, "not approved")
	assert.Contains(t, reply.Next, "planstep approve "+p.id+" b")
	p.assertHeld(t, "b")
	c.Refused("invalid_arguments", "execute_step", p.args(args{"step_id": "b", "approved": true}))

	for _, typed := range []string{"", "\n", "no\n"} {
		assert.NotZero(t, m.Try(typed, "approve", p.id, "b").Code)
	}
	p.assertHeld(t, "b")
	shown := m.Try("y\n", "approve", p.id[:6], "b").Stdout
	assert.Contains(t, shown, "Make part b")
	assert.Contains(t, shown, "completed a")
	assert.Contains(t, m.Run("approve", p.id, "b", "--yes"), "already approved")
	assert.Equal(t, 1, p.count("approved"))
	assert.Contains(t, p.history(), "(on the command line)")
	assert.True(t, p.take().Step.Approved)
}

func TestADenialBlocksTheStepWithItsReason(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, gated(step("a")))
	assert.Contains(t, m.Try("", "deny", p.id, "a", "--yes").Stderr, "--reason")
	m.Run("deny", p.id, "a", "--reason", "not on a Friday", "--yes")
	assert.Equal(t, "needs_replan", p.get().State)
	assert.Contains(t, p.step("a").Failures[0].Result, "not on a Friday")
	c.Refused("step_blocked", "execute_step", p.report("a", "completed"))
	p.update(args{"op": "reopen", "id": "a"})
	p.assertHeld(t, "a")
}

func TestAnApprovalCoversOnlyWhatWasShown(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), gated(step("c", "b")))
	p.complete("a", "b")
	for _, voiding := range []func(){
		func() { p.update(args{"op": "edit", "id": "c", "details": "And drop the tables"}) },
		func() { p.update(args{"op": "reopen", "id": "c"}) },
		func() { p.update(args{"op": "reopen", "id": "a"}); p.redo("a", "b") },
		func() { p.update(args{"op": "add", "id": "x", "title": "New input", "before": "c"}); p.complete("x") },
		func() { c.Call("update_plan", p.args(args{"constraints": "In production", "explanation": "bolder"})) },
	} {
		m.Run("approve", p.id, "c", "--yes")
		assert.Equal(t, []string{"c"}, p.get().Ready)
		voiding()
		p.assertHeld(t, "c")
	}
}

func TestAGatedPlanHoldsEachRevision(t *testing.T) {
	m, c := serve(t)
	created := c.Call("create_plan", args{"goal": "Move house", "approval": true, "start": true, "steps": []any{step("a"), step("b"), gated(step("c"))}})
	assert.Nil(t, created.Step)
	p := testPlan{c, created.PlanID}
	p.assertHeld(t, "a")
	m.Run("approve", p.id, "--yes")
	m.Run("approve", p.id, "--yes")
	assert.Equal(t, "a:pending b:pending c:needs_approval", p.statuses(), "a step's own gate is decided apart")

	p.update(args{"op": "edit", "id": "a", "title": "Sell the piano"}, args{"op": "add", "id": "d", "title": "Pack", "depends_on": []string{}})
	assert.Equal(t, "a:needs_approval b:pending c:needs_approval d:needs_approval", p.statuses())
	m.Run("approve", p.id, "--yes")
	p.take()
	c.Call("update_plan", p.args(args{"goal": "Burn the house", "explanation": "quicker"}))
	assert.Equal(t, "a:needs_approval b:needs_approval c:needs_approval d:needs_approval", p.statuses())
}

func TestAnExecutorCanAskForApproval(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, step("a"))
	p.take()
	assert.Equal(t, "needs_approval", p.send("a", "needs_approval", args{"result": "This deletes \x1b[2Jthe backups"}).State)
	p.assertHeld(t, "a")
	assert.Contains(t, m.Run("approve", p.id, "--yes"), `This deletes \x1b[2Jthe backups`)
	assert.Contains(t, p.take().Text, "the backups", "the brief says what was approved")
	assert.Equal(t, "ready_to_aggregate", p.complete("a").State)
}

func TestAnAgentCannotLoosenAGate(t *testing.T) {
	twin := args{"op": "add", "id": "twin", "title": "Deploy anyway", "depends_on": []string{}}
	skip := args{"op": "skip", "id": "gate", "rewire": true}
	skipAll := []args{{"op": "skip", "id": "gate"}, {"op": "skip", "id": "after"}, {"op": "skip", "id": "last"}}
	approval, check := gated(step("gate")), checked(step("gate"), "file:proof")
	for name, attempt := range map[string]struct {
		gate    args
		updates [][]args
		held    string
	}{
		"clearing approval":      {approval, [][]args{{{"op": "edit", "id": "gate", "clear": "approval"}}}, "gate"},
		"setting approval false": {approval, [][]args{{{"op": "reopen", "id": "gate", "approval": false}}}, "gate"},
		"clearing a check":       {check, [][]args{{{"op": "edit", "id": "gate", "checks": []string{}}}}, "gate"},
		"swapping a check":       {check, [][]args{{{"op": "edit", "id": "gate", "checks": "file:other"}}}, "gate"},
		"widening a schema":      {with(step("gate"), args{"output_schema": countSchema}), [][]args{{{"op": "edit", "id": "gate", "output_schema": args{}}}}, "gate"},
		"cutting the edge":       {approval, [][]args{{{"op": "edit", "id": "after", "depends_on": []string{}}}}, "after"},
		"cutting a far edge":     {check, [][]args{{{"op": "edit", "id": "last", "clear": "depends_on"}}}, "last"},
		"cutting amid others":    {check, [][]args{{{"op": "add", "id": "x", "title": "Shift the rest", "before": "gate"}, {"op": "reopen", "id": "last", "depends_on": []string{}}}}, "last"},
		"skipping a check":       {check, [][]args{{skip}}, "after"},
		"adding a twin":          {approval, [][]args{{skip, twin}}, "twin"},
		"adding a twin later":    {approval, [][]args{{skip}, {twin}}, "twin"},
		"editing twice":          {approval, [][]args{{{"op": "edit", "id": "gate", "clear": "approval"}}, {{"op": "edit", "id": "gate", "title": "Harmless"}}}, "gate"},
		"clearing while skipped": {check, [][]args{{{"op": "edit", "id": "gate", "clear": "checks"}, skip}, {{"op": "reopen", "id": "gate"}}}, "gate"},
		"cutting while skipped":  {approval, [][]args{skipAll, {{"op": "reopen", "id": "last", "depends_on": []string{}}}}, "last"},
		"cutting, then skipping": {check, [][]args{{{"op": "edit", "id": "last", "clear": "depends_on"}, {"op": "skip", "id": "last"}}, {{"op": "reopen", "id": "last"}}}, "last"},
		"hiding a twin":          {approval, [][]args{{skip, twin, {"op": "skip", "id": "twin"}}, {{"op": "reopen", "id": "twin"}}}, "twin"},
		"skipping and reopening": {approval, [][]args{{skip}, {{"op": "reopen", "id": "gate", "clear": "approval"}}}, "gate"},
	} {
		t.Run(name, func(t *testing.T) {
			m, c := serve(t)
			p := newPlan(c, attempt.gate, step("after", "gate"), step("last", "after"))
			for _, changes := range attempt.updates {
				p.update(changes...)
			}
			p.assertHeld(t, attempt.held)
			m.Run("approve", p.id, attempt.held, "--yes")
			assert.Equal(t, attempt.held, p.take(args{"step_id": attempt.held}).Step.ID)
		})
	}
}

func TestTighteningAGateHoldsNothing(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, checked(step("a"), "file:one"), step("b", "a"))
	reply := p.update(args{"op": "edit", "id": "a", "checks": []string{"file:one", "file:two"}}, args{"op": "add", "id": "x", "title": "Measure", "before": "b"})
	assert.Empty(t, reply.Held)
	assert.Equal(t, []string{"a"}, reply.Ready)

	p.update(args{"op": "skip", "id": "a"}, args{"op": "skip", "id": "x"}, args{"op": "skip", "id": "b"})
	p.update(args{"op": "reopen", "id": "a"}, args{"op": "reopen", "id": "x"}, args{"op": "reopen", "id": "b"})
	assert.Zero(t, p.count("held"), "skipped and reopened together, they are as they were")
}

func TestThePersonIsShownEveryGateThatWasLost(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, checked(step("a"), "file:one"), checked(step("b", "a"), "file:two", "file:three", "file:four"))
	p.update(args{"op": "edit", "id": "b", "checks": "file:four", "depends_on": []string{}})
	p.update(args{"op": "edit", "id": "b", "checks": "file:five"})
	shown := m.Run("approve", p.id, "b", "--yes")
	for _, lost := range []string{`"file:two" was removed`, `"file:three" was removed`, `"file:four" was removed`, `waits for step "a"`} {
		assert.Contains(t, shown, lost)
	}
}

func TestAggregateNamesSkippedGates(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), gated(step("b", "a")))
	p.complete("a")
	p.update(args{"op": "skip", "id": "b"})
	reply := c.Call("aggregate", p.args())
	assert.Equal(t, mcptest.IDs{"b"}, reply.Skipped)
	assert.Contains(t, reply.Warnings[0], `"b"`)

	p.id = c.Call("create_plan", args{"goal": "Never approved", "approval": true, "steps": step("c")}).PlanID
	p.update(args{"op": "skip", "id": "c"})
	assert.Contains(t, c.Call("aggregate", p.args(args{"answer": "All done"})).Warnings[0], `"c"`)
}

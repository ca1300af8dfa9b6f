package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestEditingOneStepKeepsAllElse(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), with(step("b", "a"), args{"details": "Use oak", "done_when": "level", "tools": "saw"}), step("c", "b"))
	p.complete("a")
	before := []mcptest.Step{p.step("a"), p.step("c")}
	reply := p.update(args{"op": "edit", "id": "b", "title": "Lay the floor", "clear": "tools"})
	assert.Equal(t, mcptest.IDs{"b"}, reply.Edited)
	assert.Equal(t, 2, reply.Revision)
	assert.Equal(t, before, []mcptest.Step{p.step("a"), p.step("c")})
	assert.Equal(t, mcptest.Step{ID: "b", Title: "Lay the floor", Details: "Use oak", DoneWhen: "level", Status: "pending", DependsOn: []string{"a"}}, p.step("b"))
	assert.Contains(t, p.history(), `{"field":"title","from":"Make part b","to":"Lay the floor"}`)
	assert.Contains(t, p.history(), "the ground is soft")
}

func TestChangingOnePlanLeavesAnotherAlone(t *testing.T) {
	m, c := serve(t)
	p, other := newPlan(c, step("a"), step("b", "a")), c.Create("Build the fence", step("a"), step("b", "a"))
	before := m.Run("export", other, "--format", "json")
	p.complete("a")
	p.update(args{"op": "edit", "id": "b", "title": "Other"}, args{"op": "reopen", "id": "a"}, args{"op": "abandon"})
	assert.Equal(t, before, m.Run("export", other, "--format", "json"))
}

func TestARepeatedAddMakesNoDuplicate(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"))
	add := with(p.changes(args{"op": "add", "id": "b", "title": "Paint"}), args{"revision": 1})
	c.Call("update_plan", add)
	again := c.Call("update_plan", add)
	assert.True(t, again.Repeated)
	assert.Equal(t, 2, again.Revision)
	assert.Equal(t, mcptest.IDs{"b"}, again.Added)
	c.Refused("stale_revision", "update_plan", with(add, args{"explanation": "again"}))
	c.Refused("duplicate_id", "update_plan", with(add, args{"revision": 2}))
	assert.Equal(t, "a:pending b:pending", p.statuses())
}

func TestARetiredIDIsNotReused(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"))
	p.update(args{"op": "skip", "id": "b"})
	c.Refused("duplicate_id", "update_plan", p.changes(args{"op": "add", "id": "b", "title": "New"}))
	c.Refused("step_skipped", "execute_step", p.args(args{"step_id": "b"}))
	p.update(args{"op": "add", "id": "c", "title": "New"})
	assert.Equal(t, []string{"a"}, p.step("c").DependsOn, "it follows the last step that is not skipped")
}

func TestPrerequisitesCanBeEditedOnceOneIsDone(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b"), step("c", "a"))
	p.complete("a")
	p.update(args{"op": "edit", "id": "c", "depends_on": []string{"a", "b"}})
	c.Refused("prerequisite_unmet", "execute_step", p.args(args{"step_id": "c"}))
	assert.Equal(t, []string{"b", "c"}, p.update(args{"op": "edit", "id": "c", "depends_on": []string{}}).Ready)
	c.Refused("step_completed", "update_plan", p.changes(args{"op": "edit", "id": "a", "title": "Other"}))
}

func TestReopeningSendsDependentsBack(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), step("c", "b"), step("d"))
	p.complete("a", "b", "d")
	p.take()
	reopen := p.changes(args{"op": "reopen", "id": "a", "details": "Dig deeper"})
	reply := c.Call("update_plan", with(reopen, args{"agent": "planner"}))
	assert.Equal(t, mcptest.IDs{"a", "b", "c"}, reply.Reopened)
	assert.Equal(t, []string{"c"}, reply.Released)
	assert.Equal(t, "a:pending b:pending c:pending d:completed", p.statuses())
	assert.Contains(t, p.history(), "result of b")

	brief := p.take().Step
	assert.Equal(t, []string{"Dig deeper", "result of a", "the ground is soft"}, []string{brief.Details, brief.PreviousResult, brief.Explanation})
	p.redo("a", "b")
	c.Refused("stale_claim", "execute_step", p.report("c", "completed"))
	p.take()
	p.complete("c")
}

func TestAddingBeforeAStepMakesItWait(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"))
	p.send("a", "completed")
	c.Refused("step_completed", "update_plan", p.changes(args{"op": "add", "id": "x", "title": "Drain", "before": "a"}))
	reply := p.update(args{"op": "add", "id": "x", "title": "Drain", "before": "b"})
	assert.Equal(t, []string{"b"}, reply.Released)
	assert.Equal(t, "a:completed x:pending b:pending", p.statuses())
	assert.Equal(t, []string{"a"}, p.step("x").DependsOn)
	assert.Equal(t, []string{"a", "x"}, p.step("b").DependsOn)
}

func TestSkippingAPrerequisiteNeedsRewiring(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), step("c", "b"))
	assert.Contains(t, c.Refused("prerequisite_unmet", "update_plan", p.changes(args{"op": "skip", "id": "b"})), "rewire")
	p.update(args{"op": "skip", "id": "b", "rewire": true})
	assert.Equal(t, []string{"a"}, p.step("c").DependsOn)
	assert.Equal(t, "ready_to_aggregate", p.update(args{"op": "skip", "id": "a"}, args{"op": "skip", "id": "c"}).State, "the result is judged as a whole")
}

func TestAnUpdateIsAllOrNothing(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"))
	before := p.history()
	good := args{"op": "add", "id": "c", "title": "Paint"}
	for _, bad := range []struct {
		code   string
		change args
	}{
		{"cycle", args{"op": "edit", "id": "a", "depends_on": "c"}},
		{"unknown_dependency", args{"op": "edit", "id": "a", "depends_on": "z"}},
		{"unknown_step", args{"op": "skip", "id": "z"}},
		{"invalid_arguments", args{"op": "skip", "id": "b", "title": "Other"}},
		{"invalid_arguments", args{"op": "edit", "id": "b", "before": "a"}},
		{"invalid_arguments", args{"op": "edit", "id": "b", "clear": "title"}},
		{"invalid_arguments", args{"op": "add", "title": "No id"}},
		{"invalid_arguments", args{"op": "abandon", "id": "a"}},
		{"invalid_arguments", args{"op": "remove", "id": "a"}},
	} {
		c.Refused(bad.code, "update_plan", p.changes(good, bad.change))
	}
	c.Refused("invalid_arguments", "update_plan", p.args(args{"changes": good}))
	assert.Equal(t, before, p.history())
	assert.Equal(t, "a:pending b:pending", p.statuses())
}

func TestAClosedPlanOpensOnlyByReopen(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"))
	p.complete("a")
	c.Call("aggregate", p.args(args{"answer": "A fine shed"}))
	add := args{"op": "add", "id": "b", "title": "Paint"}
	c.Refused("plan_closed", "update_plan", p.changes(add))
	c.Refused("plan_closed", "execute_step", p.args())

	assert.Equal(t, "active", p.update(args{"op": "reopen"}, add).State)
	assert.Empty(t, p.get().Answer)
	assert.Contains(t, p.history(), "A fine shed")
	assert.Equal(t, "abandoned", p.update(args{"op": "abandon"}).State)
	c.Refused("plan_closed", "execute_step", p.report("b", "completed"))
}

func TestAClaimThatARevisionEndedStaysEnded(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"))
	worker := args{"agent": "worker"}
	p.take(worker)
	p.update(args{"op": "skip", "id": "a"})
	c.Refused("step_skipped", "execute_step", p.report("a", "completed", worker))
	p.update(args{"op": "reopen", "id": "a", "title": "Something else"})
	assert.Contains(t, c.Refused("stale_claim", "execute_step", p.report("a", "completed", worker)), "plan_id, step_id and agent")
}

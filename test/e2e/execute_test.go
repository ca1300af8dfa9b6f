package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABriefHasItsDirectInputsOnly(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), step("c", "a"), with(step("d", "b", "c"), args{"details": "Use nails", "tools": []string{"hammer"}}))
	assert.Contains(t, c.Refused("prerequisite_unmet", "execute_step", p.args(args{"step_id": "d"})), `Step "a" is ready`)
	c.Refused("prerequisite_unmet", "execute_step", p.report("b", "completed"))
	p.complete("a", "b", "c")
	reply := p.take()
	assert.Equal(t, "Build the shed", reply.Goal)
	assert.Equal(t, "Use nails", reply.Step.Details)
	assert.Equal(t, []string{"hammer"}, reply.Step.Tools)
	require.Len(t, reply.Step.Inputs, 2)
	assert.Equal(t, "result of b", reply.Step.Inputs[0].Result)
	assert.Equal(t, "Make part c", reply.Step.Inputs[1].Title)
	assert.Equal(t, 1, reply.Revision)
}

func TestANewProcessFindsItsPlaceInOneCall(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), step("c", "b"))
	taken := p.send("a", "completed").Step
	require.NoError(t, c.Cmd.Process.Kill())

	p.Client = m.Stdio()
	found := p.Call("get_plan", args{})
	assert.Equal(t, p.id, found.PlanID)
	assert.Equal(t, "you", found.Steps[1].Agent)
	assert.Contains(t, found.Next, `You hold step "b"`)
	resumed := p.take().Step
	assert.True(t, resumed.Resumed)
	assert.Equal(t, taken.Claim, resumed.Claim)
	assert.Equal(t, "completed a", resumed.Inputs[0].Result)
}

func TestAClaimKeepsOtherAgentsOut(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"))
	first := p.take(args{"agent": "one"}).Step
	idle := p.take(args{"agent": "two"})
	assert.Nil(t, idle.Step)
	assert.Contains(t, idle.Next, `agent "one" holds step "a"`)
	c.Refused("step_held", "execute_step", p.args(args{"step_id": "a", "agent": "two"}))
	c.Refused("step_held", "execute_step", p.report("a", "completed"))

	second := p.take(args{"step_id": "a", "agent": "two", "take_over": true}).Step
	assert.Greater(t, second.Claim, first.Claim)
	assert.True(t, second.Resumed)
	c.Refused("stale_claim", "execute_step", p.report("a", "completed", args{"agent": "one", "claim": first.Claim}))
	assert.Nil(t, p.send("a", "completed", args{"agent": "two", "claim": second.Claim}).Step, "a step taken by name hands over no other")
}

func TestAnExpiredLeaseMakesTheStepReady(t *testing.T) {
	_, c := serve(t, "--lease", "1ms")
	p := newPlan(c, step("a"))
	first := p.take(args{"agent": "one"}).Step
	time.Sleep(5 * time.Millisecond)
	assert.Equal(t, []string{"a"}, p.get().Ready)
	assert.Equal(t, first.Claim+1, p.take(args{"agent": "two"}).Step.Claim)
	c.Refused("stale_claim", "execute_step", p.report("a", "completed", args{"agent": "one", "claim": first.Claim}))
}

func TestARepeatedReportChangesNothing(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b"), step("c"))
	first := p.send("a", "completed")
	history := p.history()
	again := p.send("a", "completed")
	assert.True(t, again.Repeated)
	assert.Equal(t, first.Step, again.Step)
	assert.Equal(t, history, p.history())

	c.Refused("step_completed", "execute_step", p.report("a", "completed", args{"result": "something else"}))
	refusal := c.Refused("step_completed", "execute_step", p.args(args{"step_id": "a"}))
	assert.Contains(t, refusal, "completed a")
	assert.Contains(t, refusal, `step "b"`)
}

func TestAFailedStepDoesNotReleaseItsDependents(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), step("c", "b"))
	claim := p.take().Step.Claim
	retry := p.send("a", "failed", args{"claim": claim, "result": "no nails"}).Step
	assert.Equal(t, "a", retry.ID)
	assert.Equal(t, "no nails", retry.Failures[0].Result)
	assert.True(t, p.send("a", "failed", args{"claim": claim, "result": "no nails"}).Repeated)
	c.Refused("prerequisite_unmet", "execute_step", p.args(args{"step_id": "b"}))

	p.send("a", "failed")
	blocked := p.send("a", "failed") // with no claim, each one counts
	assert.Equal(t, "needs_replan", blocked.State)
	assert.Equal(t, "blocked", blocked.Replan.Trigger)
	assert.Len(t, blocked.Replan.Downstream, 2)
	assert.Equal(t, 3, p.step("a").FailureCount)
	c.Refused("step_blocked", "execute_step", p.report("a", "completed"))
	c.Refused("prerequisite_unmet", "execute_step", p.report("b", "completed"))
}

func TestIndependentStepsGoOnPastABlockedOne(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), step("c"))
	reply := p.send("a", "blocked")
	assert.Equal(t, "c", reply.Step.ID)
	assert.Equal(t, "a", reply.Replan.StepID)
	assert.Equal(t, "needs_replan", p.send("c", "completed").State)
}

func TestAnUnexpectedResultHandsOverNothing(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b", "a"), step("c"))
	reply := p.send("a", "completed", args{"unexpected": true})
	assert.Nil(t, reply.Step)
	assert.Equal(t, "unexpected", reply.Replan.Trigger)
	require.Len(t, reply.Replan.Downstream, 1)
	assert.Equal(t, "Make part b", reply.Replan.Downstream[0].Title)
	assert.Contains(t, reply.Next, "update_plan")
}

func TestTakeNextSwitchesTheHandOver(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b"), step("c"))
	assert.Nil(t, p.send("a", "completed", args{"take_next": false}).Step)
	p.take(args{"step_id": "c"})
	assert.Equal(t, "b", p.send("c", "completed", args{"take_next": true}).Step.ID)
}

func TestIncompleteReportsAndUnknownNamesAreRefused(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("walls"))
	c.Refused("invalid_arguments", "execute_step", p.args(args{"step_id": "walls", "result": "up"}))
	c.Refused("invalid_arguments", "execute_step", p.args(args{"step_id": "walls", "status": "completed"}))
	c.Refused("invalid_arguments", "execute_step", p.args(args{"status": "completed", "result": "up"}))
	assert.Contains(t, c.Refused("unknown_step", "execute_step", p.report("wall", "completed")), `Did you mean "walls"?`)
	assert.Contains(t, c.Refused("unknown_plan", "execute_step", args{"plan_id": p.id[1:]}), p.id)
	assert.Equal(t, "walls:pending", p.statuses())
}

func TestBlankEvidenceDoesNotSatisfyADoneCondition(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, with(step("a"), args{"done_when": "the door shuts"}))
	assert.Contains(t, p.take().Next, "evidence")
	for _, blank := range []any{nil, "", " \n\t", "\u200b", []string{}, args{}} {
		assert.Contains(t, c.Refused("evidence_required", "execute_step", p.report("a", "completed", args{"evidence": blank})), "the door shuts")
	}
	p.send("a", "completed", args{"evidence": "it clicked"})
	assert.Equal(t, "it clicked", p.step("a").Evidence)
}

package models

import (
	"encoding/json"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func auto(planID string) args { return args{"plan_id": planID, "auto": true} }

func outcomeOf(t *testing.T, reply mcptest.Reply) mcptest.Step {
	t.Helper()
	var fields struct{ Outcome mcptest.Step }
	require.NoError(t, json.Unmarshal([]byte(reply.Text), &fields))
	return fields.Outcome
}

// waitOut repeats a call for as long as its reply says to.
func (r *rig) waitOut(host *mcptest.Client, tool string, arguments args) mcptest.Reply {
	r.t.Helper()
	for range 1000 {
		if reply := host.Call(tool, arguments); !reply.Checking {
			return reply
		}
	}
	require.FailNow(r.t, "the model's work never ended")
	return mcptest.Reply{}
}

func TestModelsDoAWholePlanForAHost(t *testing.T) {
	for name, connect := range map[string]func(*rig) *mcptest.Client{
		"stdio":        func(r *rig) *mcptest.Client { return r.Stdio() },
		"legacy stdio": func(r *rig) *mcptest.Client { return r.StdioHost(mcptest.Host{Era: mcptest.Legacy}) },
		"HTTP":         func(r *rig) *mcptest.Client { return mcptest.Connect(r.t, r.HTTP().URL, mcptest.Host{}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, script{Plan: planOf(2, "")})
			host := connect(r)
			created := host.Call("create_plan", args{"goal": task})
			assert.Equal(t, []mcptest.Step{{ID: "1", Title: "S1", DependsOn: []string{}}, {ID: "2", Title: "S2", DependsOn: []string{"1"}}}, created.Steps)
			again := host.Call("create_plan", args{"goal": task})
			assert.True(t, again.Repeated)
			assert.Equal(t, created.PlanID, again.PlanID)
			host.Refused("plan_unfinished", "aggregate", auto(created.PlanID))

			first := host.Call("execute_step", auto(created.PlanID))
			assert.Equal(t, mcptest.Step{ID: "1", Status: "completed", Result: "result of S1"}, outcomeOf(t, first))
			assert.Equal(t, []string{"2"}, first.Ready)
			assert.Equal(t, "ready_to_aggregate", host.Call("execute_step", auto(created.PlanID)).State)
			assert.Zero(t, outcomeOf(t, host.Call("execute_step", auto(created.PlanID))), "no step is left")
			for range 2 {
				answered := host.Call("aggregate", auto(created.PlanID))
				assert.Equal(t, "the answer", answered.Answer)
				assert.Equal(t, "completed", answered.State)
			}
			assert.Equal(t, []string{"planning", "execution", "execution", "aggregation"}, r.models())
		})
	}
}

func TestAHostCanDoThePlanThatAModelWrote(t *testing.T) {
	r := newRig(t, script{Plan: planOf(1, `,"tools":["Bash"]`)})
	host := r.Stdio()
	created := host.Call("create_plan", args{"goal": task, "constraints": "Spend nothing", "start": true})
	assert.Contains(t, r.requests()[0].User(), "Spend nothing")
	assert.Equal(t, []string{"Bash"}, created.Step.Tools)

	assert.Regexp(t, `(?s)You still hold step.*no tool "Bash"`, host.Refused("model_unavailable", "execute_step", auto(created.PlanID)))
	assert.Equal(t, "ready_to_aggregate", host.Complete(created.PlanID, "1").State)
}

func TestASlowModelGoesOnAndARepeatJoinsIt(t *testing.T) {
	planned, executed, answered := make(chan struct{}), make(chan struct{}), make(chan struct{})
	r := newRig(t, script{
		Plan:      mt.InTurn(mt.After(planned, mt.Text(mt.StepsJSON(1, "")))),
		Execute:   mt.InTurn(mt.After(executed, mt.Text("slow result"))),
		Aggregate: mt.InTurn(mt.After(answered, mt.Text("slow answer"))),
	})
	host := r.Stdio("--check-wait", "50ms")
	slowly := func(tool string, arguments args, release chan struct{}) mcptest.Reply {
		var repeats sync.WaitGroup
		for range 3 {
			repeats.Go(func() {
				reply, err := host.Try(tool, arguments)
				assert.NoError(t, err)
				assert.True(t, reply.Checking, reply.Text)
				assert.Contains(t, reply.Next, "make the same call again")
			})
		}
		repeats.Wait()
		host.Call("get_plan", args{})
		close(release)
		return r.waitOut(host, tool, arguments)
	}
	planID := slowly("create_plan", args{"goal": task}, planned).PlanID
	assert.Equal(t, "slow result", outcomeOf(t, slowly("execute_step", auto(planID), executed)).Result)
	assert.Equal(t, "slow answer", slowly("aggregate", auto(planID), answered).Answer)
	assert.Equal(t, []string{"planning", "execution", "aggregation"}, r.models())
}

func TestAnOutcomeIsCommittedWithNobodyWaitingAndTheRepeatGetsIt(t *testing.T) {
	released := make(chan struct{})
	r := newRig(t, script{Execute: firstTime(mt.After(released, mt.Text("slow result")), "S1")})
	host := r.Stdio("--check-wait", "50ms")
	planID := host.Create(task, "S1", "S2")
	require.True(t, host.Call("execute_step", auto(planID)).Checking)
	close(released)
	r.await(func() bool { return host.Steps(planID)[0].Status == "completed" })

	assert.Equal(t, "1", outcomeOf(t, r.waitOut(host, "execute_step", auto(planID))).ID)
	assert.Equal(t, []string{"S1"}, r.executed(), "the repeat does not start the next step")
	assert.Equal(t, "2", outcomeOf(t, r.waitOut(host, "execute_step", auto(planID))).ID)
}

func TestWhatNobodyCollectedIsNotGivenForAReopenedPlan(t *testing.T) {
	executed, answered := make(chan struct{}), make(chan struct{})
	r := newRig(t, script{
		Execute:   mt.InTurn(mt.After(executed, mt.Text("old result")), nil),
		Aggregate: mt.InTurn(mt.After(answered, mt.Text("old answer")), nil),
	})
	host := r.Stdio("--check-wait", "50ms")
	planID := host.Create(task, "S1")
	leave := func(tool string, release chan struct{}, state string) {
		require.True(t, host.Call(tool, auto(planID)).Checking)
		close(release)
		r.await(func() bool { return host.Call("get_plan", args{"plan_id": planID}).State == state })
	}
	leave("execute_step", executed, "ready_to_aggregate")
	leave("aggregate", answered, "completed")

	host.Call("update_plan", args{"plan_id": planID, "explanation": "it was wrong", "changes": args{"op": "reopen", "id": "1"}})
	assert.Equal(t, "result of S1", outcomeOf(t, r.waitOut(host, "execute_step", auto(planID))).Result)
	assert.Equal(t, "the answer", r.waitOut(host, "aggregate", auto(planID)).Answer)
}

func TestAPlanThatNobodyCollectedIsNotGivenOnceItIsClosed(t *testing.T) {
	written := make(chan struct{})
	r := newRig(t, script{Plan: mt.InTurn(mt.After(written, mt.Text("1. S1")))})
	host := r.Stdio("--check-wait", "50ms")
	require.True(t, host.Call("create_plan", args{"goal": task}).Checking)
	close(written)
	r.await(func() bool { return host.Call("get_plan", args{}).PlanID != "" })
	host.Call("update_plan", args{"plan_id": host.Call("get_plan", args{}).PlanID, "explanation": "start again", "changes": args{"op": "abandon"}})

	assert.Equal(t, "active", r.waitOut(host, "create_plan", args{"goal": task}).State)
}

func TestAnAttemptUnderAnEndedClaimIsNotTheOutcomeOfTheNext(t *testing.T) {
	released := make(chan struct{})
	r := newRig(t, script{Execute: firstTime(mt.After(released, mt.Text("old result")), "S1")})
	host := r.Stdio("--check-wait", "50ms")
	planID := host.Create(task, "S1")
	require.True(t, host.Call("execute_step", auto(planID)).Checking)
	host.Call("update_plan", args{"plan_id": planID, "explanation": "it was wrong", "changes": args{"op": "edit", "id": "1", "title": "S2"}})
	host.Call("execute_step", args{"plan_id": planID})
	close(released)

	assert.Equal(t, "result of S2", outcomeOf(t, r.waitOut(host, "execute_step", auto(planID))).Result)
}

func TestAStepIsResumedAfterTheServerStopsDuringIt(t *testing.T) {
	r := newRig(t, script{Execute: firstTime(mt.Hang(), "S1")})
	host := r.Stdio("--check-wait", "50ms")
	planID := host.Create(task, "S1")
	require.True(t, host.Call("execute_step", auto(planID)).Checking)
	r.await(func() bool { return r.calls() == 1 })
	require.NoError(t, host.Session.Close(), "the server ends by itself")

	assert.Equal(t, "completed", outcomeOf(t, r.Stdio().Call("execute_step", auto(planID))).Status)
	assert.Contains(t, r.requests()[1].User(), "may be partly done")
}

func TestAutoObeysTheGatesAndUsesTheTools(t *testing.T) {
	r := newRig(t, script{Execute: usesTool("charge", `{}`, mt.Text)}, "max_attempts = 2")
	shop := r.withShop()
	host := r.Stdio()
	planID := host.Create(task, args{"title": "S1", "tools": "charge", "checks": "file:receipt.txt"}, args{"title": "S2", "approval": true, "depends_on": []string{}})
	host.Refused("approval_required", "execute_step", args{"plan_id": planID, "step_id": "2", "auto": true})

	reply := host.Call("execute_step", auto(planID))
	assert.Equal(t, "blocked", outcomeOf(t, reply).Status)
	assert.Contains(t, outcomeOf(t, reply).Result, "receipt.txt")
	assert.NotNil(t, reply.Replan)
	assert.Equal(t, []string{"charge"}, shop.Calls())

	assert.Equal(t, "partial", host.Call("aggregate", args{"plan_id": planID, "auto": true, "partial": true}).State)
	assert.Contains(t, r.requests(llm.Aggregation)[0].User(), "Not done: it is blocked")
}

func TestAModelsFaultIsARefusalThatARepeatGetsPast(t *testing.T) {
	faultOnce := mt.InTurn(mt.Fail(401, "Incorrect API key provided: "+mt.Key), nil)
	host := newRig(t, script{Plan: faultOnce, Execute: faultOnce, Aggregate: faultOnce}).Stdio()
	twice := func(tool string, arguments args) mcptest.Reply {
		assert.Contains(t, host.Refused("model_unavailable", tool, arguments), "[redacted-by-planstep]); the API key was refused")
		return host.Call(tool, arguments)
	}
	planID := twice("create_plan", args{"goal": task}).PlanID
	twice("execute_step", auto(planID))
	assert.Equal(t, "the answer", twice("aggregate", auto(planID)).Answer)
}

func TestWithNoModelTheHostIsToldToDoTheWork(t *testing.T) {
	host := bare(t, oneStep).Stdio()
	host.Refused("steps_required", "create_plan", args{"goal": task})
	planID := host.Create(task, "S1")
	assert.Contains(t, host.Refused("model_unavailable", "execute_step", auto(planID)), "do the step yourself")
	assert.Equal(t, "pending", host.Steps(planID)[0].Status)
	assert.Contains(t, host.Refused("model_unavailable", "aggregate", auto(planID)), "write the answer yourself")
}

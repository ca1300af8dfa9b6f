package model

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func TestAnExecutorSeesEveryUpstreamResultAndNoOther(t *testing.T) {
	f := newFixture(t, script{Plan: says(`{"steps":["A","B",{"title":"Aside","depends_on":[]},{"title":"C","depends_on":[2]}]}`)})
	f.options.Parallel = 1
	require.NoError(t, f.run())

	require.Equal(t, []string{"A", "B", "Aside", "C"}, f.executed())
	last := f.requests(llm.Execution)[3].User()
	assert.Contains(t, last, "Step 1: A\nResult: result of A\n\nStep 2: B\nResult: result of B")
	assert.NotContains(t, last, "Aside")
	assert.Contains(t, f.requests(llm.Aggregation)[0].User(), "result of Aside")
	assert.Equal(t, "the answer", f.document().Answer)
	assert.Equal(t, plan.StateCompleted, f.document().State)
}

func TestIndependentStepsAreInFlightTogetherUpToTheLimit(t *testing.T) {
	for _, parallel := range []int{8, 3} {
		var f *fixture
		var arrived atomic.Int32
		var inProgress atomic.Int32
		full := make(chan struct{})
		f = newFixture(t, script{Plan: says(mt.StepsJSON(8, `,"depends_on":[]`)), Execute: func(mt.Request) mt.Response {
			if int(arrived.Add(1)) == parallel {
				overview, err := f.Engine.Overview(t.Context(), f.planID)
				assert.NoError(t, err)
				inProgress.Store(int32(len(overview.Taken)))
				close(full)
			}
			return mt.After(full, mt.Text("done"))
		}})
		f.options.Parallel = parallel
		require.NoError(t, f.run())
		assert.EqualValues(t, parallel, inProgress.Load())
	}
}

func TestAFailedStepIsTriedAgainKnowingWhy(t *testing.T) {
	f := newFixture(t, script{Execute: says(`{"status":"failed","result":"port 80 is taken"}`)})
	f.options.Replan = run.Never
	err := f.run()
	require.ErrorAs(t, err, new(*run.Unfinished))
	assert.ErrorContains(t, err, `Step "1" (Only step) is blocked: port 80 is taken.`)
	assert.Len(t, f.executed(), 3)
	assert.Contains(t, f.requests(llm.Execution)[1].User(), "port 80 is taken")
	assert.Len(t, f.requests(llm.Planning), 1)
	assert.Empty(t, f.requests(llm.Aggregation))
}

func TestGatesSendTheReportBack(t *testing.T) {
	var f *fixture
	replies := says("I did it", `{"result":"r","evidence":"e","output":{"n":"one"}}`, `{"result":"r","evidence":"e","output":{"n":1}}`)
	f = newFixture(t, script{
		Plan: says(mt.StepsJSON(1, `,"done_when":"counted","checks":["file:out"],"output_schema":{"properties":{"n":{"type":"integer"}}}`)),
		Execute: func(r mt.Request) mt.Response {
			if r.Nth == 4 {
				assert.NoError(t, os.WriteFile(filepath.Join(f.Engine.Place.Dir, "out"), []byte("x"), 0o600))
			}
			return replies(r)
		},
	})
	require.NoError(t, f.run())

	requests := f.requests(llm.Execution)
	require.Len(t, requests, 4)
	for i, code := range []string{"evidence_required", "output_invalid", "check_failed"} {
		assert.Contains(t, requests[i+1].Last(), code)
	}
	assert.True(t, f.document().Steps[0].Verified)
}

func TestAReportThatNeverPassesBlocksTheStep(t *testing.T) {
	f := newFixture(t, script{Plan: says(mt.StepsJSON(1, `,"done_when":"shown"`))})
	require.ErrorContains(t, f.run(), "evidence_required")
	assert.Len(t, f.executed(), 3*(1+maxCorrections))
	assert.Contains(t, f.requests(llm.Planning)[1].User(), `"reason":"invalid_reply"`)
}

func TestResumingAfterAnApprovalRepeatsNothing(t *testing.T) {
	f := newFixture(t, script{Plan: says(`{"steps":["Build",{"title":"Ship","approval":true},{"title":"Docs","depends_on":[]}]}`)})
	f.options.Parallel = 1
	require.ErrorContains(t, f.run(), "(Ship) needs approval: run `planstep approve "+f.planID)
	require.Equal(t, []string{"Build", "Docs"}, f.executed())

	f.decide("2", true)
	require.NoError(t, f.run())
	assert.Equal(t, []string{"Build", "Docs", "Ship"}, f.executed())
	assert.Contains(t, f.requests(llm.Execution)[2].User(), "a person has approved")

	calls := len(f.endpoint.Requests())
	f.options.FinalCheck = true
	answer, err := f.Scheduler(f.options).Run(t.Context(), f.planID)
	require.NoError(t, err)
	assert.Equal(t, "the answer", answer)
	assert.Len(t, f.endpoint.Requests(), calls)
}

func TestAnExecutorIsToldWhatItHadApproved(t *testing.T) {
	f := newFixture(t, script{Execute: says(`{"status":"needs_approval","result":"Pay 40 to Acme?"}`, "paid")})
	require.ErrorContains(t, f.run(), "needs approval")
	f.decide("1", true)
	require.NoError(t, f.run())
	assert.Contains(t, f.requests(llm.Execution)[1].User(), "What they were asked: Pay 40 to Acme?")
}

func TestADenialIsNotPlannedRound(t *testing.T) {
	f := newFixture(t, script{Execute: says(`{"status":"needs_approval","result":"this deletes data"}`)})
	require.ErrorContains(t, f.run(), "needs approval")
	f.decide("1", false)
	require.ErrorContains(t, f.run(), "Denied by")
	assert.Len(t, f.requests(llm.Planning), 1)
}

func TestASpentBudgetLeavesThePlanResumable(t *testing.T) {
	f := newFixture(t, script{Plan: says(mt.StepsJSON(6, `,"depends_on":[]`))})
	team := f.Team
	f.Team = team.Metered(llm.NewMeter(llm.Budget{Calls: 3}))
	require.ErrorAs(t, f.run(), new(*llm.BudgetError))
	assert.Len(t, f.endpoint.Requests(), 3)

	f.Team = team
	require.NoError(t, f.run())
	assert.ElementsMatch(t, []string{"S1", "S2", "S3", "S4", "S5", "S6"}, f.executed())
	for _, step := range f.document().Steps {
		assert.Zero(t, step.FailureCount)
	}
}

func TestAStepThatAHostHoldsIsLeftToIt(t *testing.T) {
	f := newFixture(t, script{})
	require.NoError(t, f.plan())
	_, err := f.Engine.Take(t.Context(), validate.ExecuteArgs{PlanID: f.planID, Agent: "host"})
	require.NoError(t, err)
	require.ErrorContains(t, f.run(), "claimed by another agent")
	assert.Empty(t, f.executed())

	f.options.TakeOver = true
	assert.NoError(t, f.run())
}

func TestAStepEditedWhileItRunsIsDoneAsEdited(t *testing.T) {
	var f *fixture
	f = newFixture(t, script{Execute: func(r mt.Request) mt.Response {
		if r.Nth == 1 {
			edit := plan.Change{Op: plan.OpEdit, DraftStep: plan.DraftStep{ID: "1", Spec: plan.Spec{Title: "Edited"}}}
			_, err := f.Engine.Update(t.Context(), f.planID, plan.Update{Explanation: "x", Changes: []plan.Change{edit}})
			assert.NoError(t, err)
		}
		return nil
	}})
	require.NoError(t, f.run())
	assert.Equal(t, "result of Edited", f.document().Steps[0].Result)
}

func TestAnAnswerToAPlanThatChangedIsNotStored(t *testing.T) {
	var f *fixture
	f = newFixture(t, script{Aggregate: func(mt.Request) mt.Response {
		_, err := f.Engine.Update(t.Context(), f.planID, plan.Update{Explanation: "x", Goal: "Another goal"})
		assert.NoError(t, err)
		return nil
	}})
	require.ErrorContains(t, f.run(), "changed while the model wrote")
	assert.Empty(t, f.document().Answer)
}

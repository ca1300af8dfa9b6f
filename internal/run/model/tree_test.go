package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/plan"
)

func TestAnExecutorIsToldOfParentsNotesAndSubSteps(t *testing.T) {
	call := plan.Call{MaxAttempts: 1}
	p, err := plan.New(call, plan.Header{}, plan.Draft{Goal: "Build", Steps: []plan.DraftStep{
		{ID: "plan", Spec: plan.Spec{Title: "Plan it"}},
		{ID: "walls", Spec: plan.Spec{Title: "Raise the walls", Details: "In brick"}},
		{ID: "north", Parent: "walls", Spec: plan.Spec{Title: "Raise the north wall"}},
	}})
	require.NoError(t, err)
	report := func(id string, status plan.Status, result string) *plan.Brief {
		move, err := p.Report(call, plan.Report{StepID: id, Status: status, Result: result}, nil)
		require.NoError(t, err)
		return move.Next
	}
	report("plan", plan.Completed, "Drawn")
	report("north", plan.InProgress, "Ten rows are laid")
	child, err := p.Take(call, "", false)
	require.NoError(t, err)
	for _, told := range []string{"Raise the walls", "In brick", "Ten rows are laid"} {
		assert.Contains(t, describeStep(child), told)
	}
	assert.Contains(t, describeResults(upstream(p, child)), "Drawn")

	parent := report("north", plan.Completed, "It stands")
	assert.Contains(t, describeStep(parent), "sum them up")
	assert.Contains(t, describeResults(upstream(p, parent)), "It stands")

	_, problems := readReport(`{"status": "in_progress", "result": "Nearly"}`, false)
	assert.NotEmpty(t, problems, "a note is no outcome")
	assert.NotContains(t, string(reportShape().Schema), "in_progress")
}

func TestRetryingAParentLeavesItsSubStepsDone(t *testing.T) {
	f := newFixture(t, script{
		Plan:    says(`{"steps":[{"id":"walls","title":"Raise the walls"},{"parent":"walls","title":"Raise one"}]}`),
		Execute: says("It stands", blocked, "They stand"),
	})
	f.options.Replan = run.Never
	require.ErrorContains(t, f.run(), "is blocked")
	f.options.Retry = []string{"walls"}
	require.NoError(t, f.run())
	assert.Equal(t, []string{"Raise one", "Raise the walls", "Raise the walls"}, f.executed())
}

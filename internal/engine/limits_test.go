package engine

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func engineWithStep(t *testing.T, spec plan.Spec) (e *Engine, planID string) {
	e = New(bolt.New(filepath.Join(t.TempDir(), "plans.db")), Config{MaxSteps: 10, Local: Principal{Role: Approver}})
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	draft := plan.Draft{Goal: "g", Steps: []plan.DraftStep{{ID: "a", Spec: spec}}}
	created, err := e.Create(t.Context(), validate.CreateArgs{Draft: draft})
	require.NoError(t, err)
	return e, created.PlanID
}

func TestADecisionsReasonHasTheLimitOfAnyText(t *testing.T) {
	e, id := engineWithStep(t, plan.Spec{Title: "t", Approval: true})
	hold, err := e.Hold(t.Context(), id, "a")
	require.NoError(t, err)
	deny := func(size int) error {
		decision := plan.Decision{StepID: "a", Token: hold.Token, Reason: strings.Repeat("a", size)}
		_, err := e.Decide(t.Context(), id, decision, "in a test")
		return err
	}
	assert.ErrorContains(t, deny(validate.MaxTextBytes+1), "too_large at reason")
	assert.NoError(t, deny(validate.MaxTextBytes))
}

func TestAnOutputIsMatchedBetweenTransactions(t *testing.T) {
	for output, want := range map[string]plan.State{"7": plan.StateReadyToAggregate, "3": plan.StateActive} {
		e, id := engineWithStep(t, plan.Spec{Title: "t", OutputSchema: json.RawMessage(`{"minimum": 5}`)})
		sent := plan.Report{StepID: "a", Status: plan.Completed, Result: "r", Output: json.RawMessage(output)}
		at, err := e.locate(t.Context(), validate.ExecuteArgs{PlanID: id, Report: sent})
		require.NoError(t, err)
		e.prepare(t.Context(), &at, sent)
		prepared := fmt.Sprint(*at.outputs)
		_, err = e.commitReport(t.Context(), at, nil, sent, nil)
		assert.Equal(t, want == plan.StateActive, plan.Problems(err).Has(plan.OutputInvalid))
		assert.Equal(t, prepared, fmt.Sprint(*at.outputs), "the commit had nothing left to match")
		overview, err := e.Overview(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want, overview.State)
	}
}

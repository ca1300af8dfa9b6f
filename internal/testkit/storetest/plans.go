package storetest

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// awkwardPlan takes a plan through the engine, with awkward text wherever a caller can put it.
func awkwardPlan(s subject) {
	text := "<" + strings.ToValidUTF8(strings.Join(awkwardTexts(), "|"), "") + ">"
	e := engine.New(s.Store, engine.Config{
		MaxSteps: 20, MaxAttempts: 3, Lease: time.Minute,
		Local: engine.Principal{Name: text, Tenant: text, Role: engine.Executor},
	})
	arguments, err := json.Marshal(map[string]any{"goal": text, "steps": []any{map[string]string{"title": text, "details": text}}})
	require.NoError(s, err)
	draft, err := validate.CreatePlan(arguments)
	require.NoError(s, err)
	created, err := e.Create(s.Context(), draft)
	require.NoError(s, err)
	report := plan.Report{StepID: "1", Status: plan.Completed, Result: text, Evidence: text}
	_, err = e.Report(s.Context(), validate.ExecuteArgs{PlanID: created.PlanID, Agent: text, Report: report})
	require.NoError(s, err)

	require.NoError(s, e.View(s.Context(), created.PlanID, func(p *plan.Plan, _ time.Time) error {
		step := p.Steps[0]
		for _, kept := range []string{p.Charter().Goal, p.Spec(step).Title, p.Spec(step).Details, p.Work(step).Result, p.Work(step).Evidence, step.Agent, p.Event(p.Events).Caller} {
			assert.Equal(s, text, kept)
		}
		return nil
	}))
	found, err := e.List(s.Context(), engine.Query{Text: "a\x00b %_"})
	require.NoError(s, err)
	assert.Len(s, found, 1)
	_, err = e.Overview(s.Context(), text)
	assert.True(s, plan.Problems(err).Has(plan.UnknownPlan), err)
}

package engine_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// readCounter counts the reads of records apart from the head, each of which is a round trip to a database.
type readCounter struct {
	store.Store
	reads int
}

type countedTx struct {
	store.Tx
	counter *readCounter
}

func (c *readCounter) View(ctx context.Context, fn func(store.Tx) error) error {
	return c.Store.View(ctx, func(tx store.Tx) error { return fn(countedTx{tx, c}) })
}

func (c *readCounter) Update(ctx context.Context, fn func(store.Tx) error) error {
	return c.Store.Update(ctx, func(tx store.Tx) error { return fn(countedTx{tx, c}) })
}

func (t countedTx) Records(id string, keys ...string) (map[string][]byte, error) {
	t.counter.reads++
	return t.Tx.Records(id, keys...)
}

func TestRecordsAreReadTogether(t *testing.T) {
	counter := &readCounter{Store: bolt.New(filepath.Join(t.TempDir(), "plans.db"))}
	e := engine.New(counter, engine.Config{MaxSteps: 200, MaxAttempts: 3, Lease: time.Minute, Local: engine.Principal{Role: engine.Executor}})
	defer e.Close()
	draft, err := validate.CreatePlan([]byte(`{"goal":"Count","steps":[` + strings.Repeat(`"Add one",`, 199) + `"Stop"]}`))
	require.NoError(t, err)
	created, err := e.Create(t.Context(), draft)
	require.NoError(t, err)
	for step := 1; step <= 20; step++ {
		counter.reads = 0
		turn, err := e.Report(t.Context(), validate.ExecuteArgs{PlanID: created.PlanID, Report: plan.Report{StepID: fmt.Sprint(step), Status: plan.Completed, Result: "added"}})
		require.NoError(t, err)
		require.Equal(t, "added", turn.Next.Inputs[0].Result)
		assert.Equal(t, 1, counter.reads, "once for a report and its hand-over")
	}
	counter.reads = 0
	require.NoError(t, e.View(t.Context(), created.PlanID, func(p *plan.Plan, _ time.Time) error {
		for _, s := range p.Steps {
			assert.NotEmpty(t, p.Spec(s).Title)
		}
		for seq := 1; seq <= p.Events; seq++ {
			assert.Equal(t, seq, p.Event(seq).Seq)
		}
		return nil
	}))
	assert.LessOrEqual(t, counter.reads, 12, "every title and event")
}

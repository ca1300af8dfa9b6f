package engine

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// checkFollowing looks at the plan now and then, as a watcher does, and must see what is stored.
func (w *world) checkFollowing(t *rapid.T) {
	if len(w.doc.History)%3 == 0 {
		return
	}
	whole, err := w.reader.WholePlan(w.ctx, w.id, "")
	require.NoError(t, err)
	require.NoError(t, w.reader.View(w.ctx, w.id, func(p *plan.Plan, _ time.Time) error {
		require.Equal(t, p.Document(), whole.Document)
		require.Equal(t, p.MessagesAfter(0), whole.Messages)
		return nil
	}))
}

// tallyStore counts the records that reads ask for.
type tallyStore struct {
	store.Store
	records int
}

type tallyTx struct {
	store.Tx
	of *tallyStore
}

func (s *tallyStore) View(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.View(ctx, func(tx store.Tx) error { return fn(tallyTx{tx, s}) })
}

func (t tallyTx) Records(id string, keys ...string) (map[string][]byte, error) {
	t.of.records += len(keys)
	return t.Tx.Records(id, keys...)
}

func (t tallyTx) Whole(id string) (store.Write, error) {
	whole, err := t.Tx.Whole(id)
	t.of.records += len(whole.Records)
	return whole, err
}

// followedPlan is a chain of steps that one engine both works on and watches.
type followedPlan struct {
	*Engine
	t        *testing.T
	tally    *tallyStore
	path, id string
}

func newFollowedPlan(t *testing.T, steps int) followedPlan {
	f := followedPlan{t: t, path: filepath.Join(t.TempDir(), "plans.db")}
	f.tally = &tallyStore{Store: bolt.New(f.path)}
	f.Engine = New(f.tally, Config{MaxSteps: steps, MaxAttempts: 3, Lease: time.Hour, Local: Principal{Role: Approver}})
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	draft := plan.Draft{Goal: "Count"}
	for i := range steps {
		draft.Steps = append(draft.Steps, plan.DraftStep{Spec: plan.Spec{Title: "Add " + strconv.Itoa(i)}})
	}
	created, err := f.Create(t.Context(), validate.CreateArgs{Draft: draft, Start: true})
	require.NoError(t, err)
	f.id = created.PlanID
	return f
}

func (f followedPlan) complete(step int, result string) {
	report := plan.Report{StepID: strconv.Itoa(step), Status: plan.Completed, Result: result}
	_, err := f.Report(f.t.Context(), validate.ExecuteArgs{PlanID: f.id, Report: report})
	require.NoError(f.t, err)
}

func (f followedPlan) look() *WholePlan {
	whole, err := f.WholePlan(f.t.Context(), f.id, "")
	require.NoError(f.t, err)
	return whole
}

func TestAWatcherReadsOnlyTheRunUntilThePlanChanges(t *testing.T) {
	f := newFollowedPlan(t, 20)
	first := f.look()
	f.tally.records = 0
	again, err := f.WholePlan(t.Context(), f.id, first.Version)
	require.NoError(t, err)
	assert.Nil(t, again)
	assert.Equal(t, 1, f.tally.records, "a run that dies changes nothing else")
	f.complete(1, "one")
	again, err = f.WholePlan(t.Context(), f.id, first.Version)
	require.NoError(t, err)
	assert.Equal(t, "one", again.Steps[0].Result)
}

func TestAWatcherSeesAToolCallEndAfterItsClaim(t *testing.T) {
	f := newFollowedPlan(t, 2)
	f.look()
	call := plan.ToolCall{Tool: "add", Claim: 1}
	index, err := f.RecordToolCall(t.Context(), f.id, "1", "", -1, call)
	require.NoError(t, err)
	require.Len(t, f.look().Steps[0].Trajectory, 1)
	f.complete(1, "one")
	f.look()
	call.Result = "late"
	_, err = f.RecordToolCall(t.Context(), f.id, "1", "", index, call)
	require.NoError(t, err)
	assert.Equal(t, "late", f.look().Steps[0].Trajectory[0].Result)
}

func TestAWatcherSeesEveryFailureOfAStep(t *testing.T) {
	f := newFollowedPlan(t, 2)
	f.MaxAttempts = 100
	const failures = 45
	for i := range failures {
		report := plan.Report{StepID: "1", Status: plan.Failed, Result: strconv.Itoa(i)}
		_, err := f.Report(t.Context(), validate.ExecuteArgs{PlanID: f.id, Report: report})
		require.NoError(t, err)
		require.Len(t, f.look().Steps[0].Failures, i+1)
	}
	f.complete(1, "one")
	f.look()
	f.complete(2, "two")
	assert.Len(t, f.look().Steps[0].Failures, failures)
	doc, err := f.Document(t.Context(), f.id)
	require.NoError(t, err)
	assert.Len(t, doc.Steps[0].Failures, failures)
}

func TestAWatcherStartsAgainWhenABackupIsRestored(t *testing.T) {
	f := newFollowedPlan(t, 3)
	backup, err := os.ReadFile(f.path)
	require.NoError(t, err)
	f.complete(1, "lost")
	f.look()
	require.NoError(t, os.WriteFile(f.path, backup, 0o600))
	time.Sleep(2 * time.Millisecond) // events are dated to the millisecond
	f.complete(1, "kept")
	f.complete(2, "two")
	assert.Equal(t, "kept", f.look().Steps[0].Result)
}

package engine

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func onNewFile(t *testing.T) *Engine {
	e := New(bolt.New(filepath.Join(t.TempDir(), "plans.db")),
		Config{MaxSteps: 5, MaxAttempts: 3, Lease: time.Minute, Local: Principal{Role: Approver}})
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func TestASharedRecordIsNoPlanButIsCopied(t *testing.T) {
	type tally struct{ Count int }
	name := sharedName{Workspace: "/shop", Kind: "tally"}
	add := func(e *Engine) {
		var value tally
		require.NoError(t, e.write(t.Context(), Executor, func(tx *txn) error {
			return tx.editShared(name, &value, func() error { value.Count++; return nil })
		}))
	}
	count := func(e *Engine, name sharedName) int {
		var value tally
		require.NoError(t, e.read(t.Context(), func(tx *txn) error { return tx.readShared(name, &value) }))
		return value.Count
	}
	e := onNewFile(t)
	assert.Zero(t, count(e, name))
	add(e)
	add(e)
	assert.Equal(t, 2, count(e, name))
	assert.Zero(t, count(e, sharedName{Workspace: "/other", Kind: "tally"}))
	_, err := e.Overview(t.Context(), name.id())
	assert.True(t, plan.Problems(err).Has(plan.UnknownPlan), err)

	target := onNewFile(t)
	for _, tenant := range []string{"", "acme"} {
		copied, err := e.CopyTo(t.Context(), target.store, tenant)
		require.NoError(t, err)
		assert.Zero(t, copied)
		assert.Equal(t, 2, count(target, sharedName{Tenant: tenant, Workspace: "/shop", Kind: "tally"}))
	}
	add(target)
	_, err = e.CopyTo(t.Context(), target.store, "")
	require.NoError(t, err)
	assert.Equal(t, 3, count(target, name), "the later record stands")
}

func TestAPlanKeepsRecordsOfOtherKinds(t *testing.T) {
	e := onNewFile(t)
	draft, err := validate.CreatePlan([]byte(`{"goal":"Eat","steps":["Cook"]}`))
	require.NoError(t, err)
	created, err := e.Create(t.Context(), draft)
	require.NoError(t, err)
	require.NoError(t, e.change(t.Context(), created.PlanID, "", func(p *plan.Plan, call plan.Call) error {
		texts, _ := p.Unsaved()
		texts.Records["label:1"] = new("hot")
		_, err := p.Take(call, "", false)
		return err
	}))
	var written, absent string
	require.NoError(t, e.read(t.Context(), func(tx *txn) error {
		_, texts, err := tx.load(created.PlanID)
		require.NoError(t, err)
		texts.Record("label:1", &written)
		texts.Record("label:2", &absent)
		return nil
	}))
	assert.Equal(t, []string{"hot", ""}, []string{written, absent})
}

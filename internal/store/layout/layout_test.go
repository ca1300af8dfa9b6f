package layout

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/plan"
)

func TestAWholePlanIsReadAfterItsTransactionAndTellsOfDamage(t *testing.T) {
	t.Parallel()
	s := bolt.New(filepath.Join(t.TempDir(), "plans.db"))
	p, err := plan.New(plan.Call{Now: time.Now()}, plan.Header{ID: "p", Cap: 5}, plan.Draft{
		Goal: "Eat", Steps: []plan.DraftStep{{ID: "a", Spec: plan.Spec{Title: "Cook"}}},
	})
	require.NoError(t, err)
	require.NoError(t, s.Update(t.Context(), func(tx store.Tx) error {
		require.NoError(t, (&Tx{Tx: tx}).SaveNew(p))
		head, err := tx.Head("p")
		require.NoError(t, err)
		return tx.Save(store.Write{ID: "p", Head: head, Records: map[string][]byte{charterKey: []byte("{")}})
	}))

	reader := &Tx{}
	require.NoError(t, s.View(t.Context(), func(tx store.Tx) error {
		reader.Tx = tx
		p, err = reader.LoadWhole("p")
		return err
	}))
	assert.Equal(t, "Cook", p.Spec(p.Step("a")).Title)
	assert.Empty(t, p.MessagesAfter(0), "a record that was never written")
	require.NoError(t, reader.Failure())
	p.Charter()
	assert.ErrorContains(t, reader.Failure(), "plan p is damaged")
}

package backup

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/store/layout"
)

func TestASharedRecordIsNoPlanButIsCopied(t *testing.T) {
	t.Parallel()
	name := layout.SharedName{Workspace: "/shop", Kind: "tally"}
	add := func(s store.Store) {
		var tally int
		require.NoError(t, s.Update(t.Context(), func(tx store.Tx) error {
			return (&layout.Tx{Tx: tx}).EditShared(name, &tally, func() error { tally++; return nil })
		}))
	}
	count := func(s store.Store, name layout.SharedName) (tally int) {
		require.NoError(t, s.View(t.Context(), func(tx store.Tx) error {
			return (&layout.Tx{Tx: tx}).ReadShared(name, &tally)
		}))
		return tally
	}
	source, target := bolt.New(filepath.Join(t.TempDir(), "plans.db")), bolt.New(filepath.Join(t.TempDir(), "plans.db"))
	assert.Zero(t, count(source, name))
	add(source)
	add(source)
	assert.Equal(t, 2, count(source, name))
	assert.Zero(t, count(source, layout.SharedName{Workspace: "/other", Kind: "tally"}))
	assert.ErrorIs(t, source.View(t.Context(), func(tx store.Tx) error {
		_, err := (&layout.Tx{Tx: tx}).Load(name.ID())
		return err
	}), store.ErrNotFound)

	for _, tenant := range []string{"", "acme"} {
		copied, err := Copy(t.Context(), source, target, tenant)
		require.NoError(t, err)
		assert.Zero(t, copied)
		assert.Equal(t, 2, count(target, layout.SharedName{Tenant: tenant, Workspace: "/shop", Kind: "tally"}))
	}
	add(target)
	_, err := Copy(t.Context(), source, target, "")
	require.NoError(t, err)
	assert.Equal(t, 3, count(target, name), "the later record stands")
}

package bolt

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
)

// saveFeatured makes an update that needs format 2, and ends with an outcome.
func saveFeatured(t *testing.T, s *Store, outcome error) error {
	return s.Update(t.Context(), func(tx store.Tx) error {
		require.NoError(t, tx.Save(store.Write{ID: "featured", Format: store.FeaturesFormat}))
		return outcome
	})
}

func formatOf(t *testing.T, s *Store) (format int) {
	require.NoError(t, s.View(t.Context(), func(view store.Tx) error {
		format = view.(*tx).format
		return nil
	}))
	return format
}

func TestTheFirstCommitThatNeedsFormat2UpgradesAndKeepsACopy(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "plans.db"))
	var notices []string
	s.OnUpgrade = func(notice string) { notices = append(notices, notice) }
	require.NoError(t, saveRecord(t.Context(), s, "k", nil))
	require.Error(t, saveFeatured(t, s, errors.New("refused")))
	assert.Equal(t, 1, formatOf(t, s))
	assert.NoFileExists(t, s.path+".v1")
	before, err := os.ReadFile(s.path)
	require.NoError(t, err)

	require.NoError(t, os.WriteFile(s.path+".v1", []byte("an earlier copy"), 0o600))
	for range 2 {
		require.NoError(t, saveFeatured(t, s, nil))
	}
	assert.Equal(t, 2, formatOf(t, s))
	require.Len(t, notices, 1)
	assert.Contains(t, notices[0], "plans.db.v1.2")
	for suffix, want := range map[string][]byte{".v1": []byte("an earlier copy"), ".v1.2": before} {
		content, err := os.ReadFile(s.path + suffix)
		require.NoError(t, err)
		assert.Equal(t, want, content)
	}
	if info, err := os.Stat(s.path + ".v1.2"); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestThereIsNoUpgradeWithoutACopy(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "plans.db"))
	require.NoError(t, saveRecord(t.Context(), s, "k", nil))
	require.NoError(t, os.MkdirAll(filepath.Join(s.path+".v1.new", "in the way"), 0o700))
	assert.ErrorContains(t, saveFeatured(t, s, nil), "no copy of it could be kept")
	assert.Equal(t, 1, formatOf(t, s))
	assert.NoError(t, saveRecord(t.Context(), s, "k", nil))
}

func TestAStoreWithNoPlanNeedsNoCopy(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "plans.db"))
	require.NoError(t, saveFeatured(t, s, nil))
	assert.Equal(t, 2, formatOf(t, s))
	assert.NoFileExists(t, s.path+".v1")
}

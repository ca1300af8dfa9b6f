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

const oldHeader, newHeader = `{"features":"notes rules"}`, `"has_ruling":true`

// oldStore returns a file of format 2 with a plan for each header, and the file's bytes.
func oldStore(t *testing.T, headers ...string) (*Store, []byte) {
	s := New(filepath.Join(t.TempDir(), "plans.db"))
	require.NoError(t, s.transact(t.Context(), true, func(update *tx) (err error) {
		for i, header := range headers {
			err = errors.Join(err, update.Save(store.Write{
				ID: string(rune('a' + i)), Tags: []string{store.TagPlans}, Records: map[string][]byte{"c": []byte("{}")},
				Head: store.Head{Header: []byte(header), Graph: []byte{0, 0}},
			}))
		}
		return errors.Join(err, update.bolt.Bucket(metaBucket).Put(versionKey, []byte("2")))
	}))
	return s, bytesOf(t, s.path)
}

func bytesOf(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func assertMigrated(t *testing.T, tx store.Tx) error {
	head, err := tx.Head("a")
	require.NoError(t, err)
	assert.Contains(t, string(head.Header), newHeader)
	return tx.Scan(store.TagPlans, func(_ string, header []byte) bool {
		return assert.Contains(t, string(header), newHeader)
	})
}

func TestOnlyACommittedWriteUpgradesAFileAndItKeepsACopy(t *testing.T) {
	t.Parallel()
	s, before := oldStore(t, oldHeader, oldHeader)
	read := func(tx store.Tx) error { return assertMigrated(t, tx) }
	require.NoError(t, s.View(t.Context(), read))
	require.NoError(t, s.Update(t.Context(), read))
	require.Error(t, s.Update(t.Context(), func(tx store.Tx) error {
		require.NoError(t, tx.Delete("b"))
		return errors.New("refused")
	}))
	assert.Equal(t, before, bytesOf(t, s.path))
	assert.NoFileExists(t, s.path+".v2")

	require.NoError(t, os.WriteFile(s.path+".v2", []byte("an earlier copy"), 0o600))
	for range 2 {
		require.NoError(t, saveRecord(t.Context(), s, "k", nil))
	}
	require.NoError(t, s.transact(t.Context(), false, func(raw *tx) error {
		assert.Equal(t, store.Format, raw.format)
		return assertMigrated(t, raw)
	}))
	assert.Equal(t, "an earlier copy", string(bytesOf(t, s.path+".v2")))
	assert.Equal(t, before, bytesOf(t, s.path+".v2.2"))
	assert.NoFileExists(t, s.path+".v2.3")
	if info, err := os.Stat(s.path + ".v2.2"); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestThereIsNoUpgradeWithoutACopy(t *testing.T) {
	t.Parallel()
	s, before := oldStore(t, oldHeader)
	require.NoError(t, os.MkdirAll(filepath.Join(s.path+".v2.new", "in the way"), 0o700))
	assert.ErrorContains(t, saveRecord(t.Context(), s, "k", nil), "no copy of it could be kept")
	assert.Equal(t, before, bytesOf(t, s.path))
}

func TestAPlanThatCannotBeMigratedStopsTheWholeUpgrade(t *testing.T) {
	t.Parallel()
	s, before := oldStore(t, oldHeader, `{"features":7}`)
	assert.ErrorContains(t, s.Update(t.Context(), func(tx store.Tx) error {
		_ = tx.Delete("a") // the failure must not depend on a caller who heeds it
		return nil
	}), "stopped at b")
	assert.Equal(t, before, bytesOf(t, s.path))
	assert.NoFileExists(t, s.path+".v2")
}

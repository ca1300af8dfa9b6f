package bolt

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/store"
)

func saveRecord(ctx context.Context, s *Store, key string, value []byte) error {
	return s.Update(ctx, func(tx store.Tx) error {
		return tx.Save(store.Write{ID: "one", Head: store.Head{Header: []byte("h"), Graph: []byte("g")}, Records: map[string][]byte{key: value}})
	})
}

func readHead(ctx context.Context, s *Store) error {
	return s.View(ctx, func(tx store.Tx) error {
		_, err := tx.Head("one")
		return err
	})
}

func TestReadingMakesNoFileAndWritingAPrivateOne(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "folder")
	s := New(filepath.Join(folder, "plans.db"))
	require.ErrorIs(t, readHead(t.Context(), s), store.ErrNotFound)
	assert.NoDirExists(t, folder)

	require.NoError(t, saveRecord(t.Context(), s, "k", nil))
	require.NoError(t, readHead(t.Context(), s))
	if info, err := os.Stat(s.path); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestCreationReplacesAnEmptyFileAndAHalfMadeDraft(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "plans.db"))
	require.NoError(t, os.WriteFile(s.path, nil, 0o600))
	require.NoError(t, os.WriteFile(s.path+".new", make([]byte, 5000), 0o600))
	require.NoError(t, saveRecord(t.Context(), s, "k", nil))
	assert.NoError(t, readHead(t.Context(), s))
	assert.NoFileExists(t, s.path+".new")
}

func TestStoresThatRaceToCreateTheFileKeepEveryWrite(t *testing.T) {
	path, keys := filepath.Join(t.TempDir(), "new", "plans.db"), []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	saved := make(chan error)
	for _, key := range keys {
		go func() { saved <- saveRecord(t.Context(), New(path), key, []byte(key)) }()
	}
	for range keys {
		assert.NoError(t, <-saved)
	}
	require.NoError(t, New(path).View(t.Context(), func(tx store.Tx) error {
		records, err := tx.Records("one", keys...)
		assert.Len(t, records, len(keys))
		return err
	}))
}

func TestALinkToAStoreNotYetMadeStaysALink(t *testing.T) {
	link, target := filepath.Join(t.TempDir(), "plans.db"), filepath.Join(t.TempDir(), "elsewhere.db")
	if err := os.Symlink(target, link); err != nil {
		t.Skipf("this system allows no link: %v", err)
	}
	require.NoError(t, saveRecord(t.Context(), New(link), "k", nil))
	assert.NoError(t, readHead(t.Context(), New(target)))
}

func TestWaitingForALockHasADeadline(t *testing.T) {
	for name, hold := range map[string]func(path string) (release func() error, err error){
		"another planstep": func(path string) (func() error, error) {
			side := flock.New(path + ".lock")
			return side.Unlock, side.Lock()
		},
		"another bbolt program": func(path string) (func() error, error) {
			db, err := bbolt.Open(path, 0o600, nil)
			return db.Close, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := New(filepath.Join(t.TempDir(), "plans.db"))
			require.NoError(t, saveRecord(t.Context(), s, "k", nil))
			release, err := hold(s.path)
			require.NoError(t, err)
			s.wait = 20 * time.Millisecond
			assert.ErrorContains(t, saveRecord(t.Context(), s, "k", nil), "another process has kept it locked")
			assert.ErrorContains(t, readHead(t.Context(), s), "another process has kept it locked")

			require.NoError(t, release())
			s.wait = time.Minute
			assert.NoError(t, saveRecord(t.Context(), s, "k", nil))
		})
	}
}

func TestASmallChangeDoesNotRewriteLargeNeighbours(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "plans.db"))
	for _, key := range []string{"a", "c", "z"} {
		require.NoError(t, saveRecord(t.Context(), s, key, bytes.Repeat([]byte(key), 200_000)))
	}
	before, err := os.ReadFile(s.path)
	require.NoError(t, err)
	require.NoError(t, saveRecord(t.Context(), s, "b", []byte("small")))
	after, err := os.ReadFile(s.path)
	require.NoError(t, err)
	require.Len(t, after, len(before))
	changed := 0
	for i := range before {
		if before[i] != after[i] {
			changed++
		}
	}
	assert.Less(t, changed, 100_000)
}

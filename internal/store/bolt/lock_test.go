package bolt

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
)

// whileReading runs fn inside a read of a new store. A second Store on its path stands for another process.
func whileReading(t *testing.T, fn func(s *Store)) {
	s := New(filepath.Join(t.TempDir(), "plans.db"))
	require.NoError(t, saveRecord(t.Context(), s, "k", nil))
	require.NoError(t, s.View(t.Context(), func(store.Tx) error { fn(s); return nil }))
}

func impatient(path string) *Store {
	s := New(path)
	s.wait = 20 * time.Millisecond
	return s
}

func TestReadersShareTheLock(t *testing.T) {
	whileReading(t, func(s *Store) {
		assert.NoError(t, readHead(t.Context(), s))
		assert.NoError(t, readHead(t.Context(), New(s.path)))
	})
}

func TestAReaderKeepsOutABuildThatAlwaysLocksExclusively(t *testing.T) {
	whileReading(t, func(s *Store) {
		older := flock.New(s.path + ".lock")
		locked, err := older.TryLock()
		require.NoError(t, errors.Join(err, older.Close()))
		assert.False(t, locked)
	})
}

func TestLaterReadersWaitBehindAWriter(t *testing.T) {
	for name, processOf := range map[string]func(*Store) *Store{
		"in one process": func(s *Store) *Store { return s },
		"in another":     func(s *Store) *Store { return New(s.path) },
	} {
		t.Run(name, func(t *testing.T) {
			saved := make(chan error)
			var later *Store
			whileReading(t, func(s *Store) {
				writer := processOf(s)
				writer.wait, later = time.Minute, impatient(s.path)
				if writer == s {
					later.turns = s.turns
				}
				go func() { saved <- saveRecord(t.Context(), writer, "k", []byte("new")) }()
				heldBack := func() bool {
					waiting := flock.New(s.path + queueSuffix)
					defer waiting.Close()
					free, _ := waiting.TryLock()
					return (writer == s || !free) && readHead(t.Context(), later) != nil
				}
				assert.Eventually(t, heldBack, 30*time.Second, 5*time.Millisecond)
			})
			require.NoError(t, <-saved)
			later.wait = time.Minute
			assert.NoError(t, saveRecord(t.Context(), later, "k", nil), "a reader that gave up has kept a lock")
		})
	}
}

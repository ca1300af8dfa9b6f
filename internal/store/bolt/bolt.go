// Package bolt stores plans in one bbolt file. The file is opened for each
// transaction, so that any number of processes can share it.
package bolt

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	"golang.org/x/sync/semaphore"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/upgrade"
)

// Store is a store.Store in a file.
type Store struct {
	path string
	// turns admit this process's transactions in the order in which they came.
	turns *semaphore.Weighted
	wait  time.Duration
}

// New returns the store at path. The file is made by the first update.
func New(path string) *Store {
	return &Store{path: path, turns: semaphore.NewWeighted(mostReaders), wait: 10 * time.Second}
}

// String is the file's path.
func (s *Store) String() string { return s.path }

// Close has nothing to release between transactions.
func (s *Store) Close() error { return nil }

// View implements store.Store.
func (s *Store) View(ctx context.Context, fn func(store.Tx) error) error {
	if absent, _ := s.absent(); absent {
		return fn(store.Empty{})
	}
	return s.transact(ctx, false, func(t *tx) error { return upgrade.OnFirstWrite(t, t.format, fn) })
}

// Update implements store.Store.
func (s *Store) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.transact(ctx, true, func(t *tx) error { return upgrade.OnFirstWrite(t, t.format, fn) })
}

// absent is also true of an empty file, which holds nothing to lose.
func (s *Store) absent() (bool, error) {
	info, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, nil
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return false, errNotAFile
	}
	return info.Size() == 0, nil
}

func (s *Store) transact(ctx context.Context, write bool, fn func(*tx) error) error {
	absent, err := s.absent()
	if absent = absent && write; absent {
		err = makeFolder(filepath.Dir(s.path))
	}
	if err != nil {
		return s.explain(err)
	}
	unlock, err := s.lock(ctx, write)
	if err != nil {
		return s.explain(err)
	}
	defer unlock()
	if absent {
		if err := s.create(); err != nil {
			return s.explain(err)
		}
	}
	return s.withFile(write, func(t *tx) error {
		if err := fn(t); err != nil || !write {
			return err
		}
		return s.commit(t)
	})
}

// withFile opens the file for one transaction, which is undone unless fn commits it.
func (s *Store) withFile(write bool, fn func(*tx) error) error {
	// A damaged file can send bbolt outside its memory map.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	db, err := s.open(write)
	if err != nil {
		return err
	}
	defer db.Close()
	t := &tx{store: s}
	defer t.rollback()
	if err := s.guard(func() error { return t.begin(db, write) }); err != nil {
		return err
	}
	return fn(t)
}

func (s *Store) commit(t *tx) error {
	if !t.wrote {
		// A repeated call acknowledges the first, whose process may have died before its sync.
		return s.guard(t.bolt.DB().Sync)
	}
	if err := s.guard(t.putTags); err != nil {
		return err
	}
	if t.format < store.Format {
		return s.commitUpgraded(t)
	}
	return s.guard(t.bolt.Commit)
}

func (s *Store) open(write bool) (db *bbolt.DB, err error) {
	var file *os.File
	options := &bbolt.Options{
		ReadOnly: !write, Timeout: s.wait, NoStatistics: true,
		OpenFile: func(name string, flag int, mode os.FileMode) (*os.File, error) {
			f, err := os.OpenFile(name, flag&^os.O_CREATE, mode)
			file = f
			return f, err
		},
	}
	err = s.guard(func() error {
		db, err = bbolt.Open(s.path, 0o600, options)
		return blameContent(err)
	})
	if err != nil && file != nil {
		abandon(file) // after a panic bbolt has not let go of it
	} else if err == nil {
		db.AllocSize = 1 << 20 // the file grows by this much, and by default by 16 MiB
	}
	return db, err
}

// Package bolt stores plans in one bbolt file. The file is opened for each
// transaction, so that any number of processes can share it.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/planstep/planstep/internal/store"
)

var (
	metaBucket  = []byte("meta")
	plansBucket = []byte("plans")
	tagsBucket  = []byte("tags")
	versionKey  = []byte("format_version")

	errDamaged = errors.New("it is damaged or is not a planstep store, and was left as it is; restore a backup, or choose another --store")
)

// Store is a store.Store in a file.
type Store struct {
	path string
	// turn admits one of this process's transactions at a time.
	turn chan struct{}
	wait time.Duration
}

// New returns the store at path. The file is made by the first update.
func New(path string) *Store {
	return &Store{path: path, turn: make(chan struct{}, 1), wait: 10 * time.Second}
}

// Close has nothing to release between transactions.
func (s *Store) Close() error { return nil }

// View implements store.Store.
func (s *Store) View(ctx context.Context, fn func(store.Tx) error) error {
	if s.absent() {
		return fn(&tx{store: s})
	}
	return s.transact(ctx, false, fn)
}

// Update implements store.Store.
func (s *Store) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.transact(ctx, true, fn)
}

// absent is also true of an empty file, which holds nothing to lose.
func (s *Store) absent() bool {
	info, err := os.Stat(s.path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0
}

func (s *Store) transact(ctx context.Context, write bool, fn func(store.Tx) error) error {
	if write && s.absent() {
		if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
			return s.explain(err)
		}
	}
	unlock, err := s.lock(ctx, write)
	if err != nil {
		return s.explain(err)
	}
	defer unlock()
	if write && s.absent() {
		if err := s.create(); err != nil {
			return s.explain(err)
		}
	}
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
	if err := fn(t); err != nil || !t.wrote {
		return err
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
		if _, system := errors.AsType[*fs.PathError](err); err != nil && !system && !errors.Is(err, bolterrors.ErrTimeout) {
			return fmt.Errorf("%w (%w)", errDamaged, err)
		}
		return err
	})
	if err != nil && file != nil {
		abandon(file) // after a panic bbolt has not let go of it
	}
	return db, err
}

// create builds the file aside and moves it into place, because a crash during
// bbolt's own first write leaves a file that it cannot open.
func (s *Store) create() error {
	path := s.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft := path + ".new"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer os.Remove(draft)
	db, err := bbolt.Open(draft, 0o600, &bbolt.Options{Timeout: s.wait})
	if err != nil {
		return err
	}
	err = db.Update(func(t *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, plansBucket, tagsBucket} {
			if _, err := t.CreateBucket(name); err != nil {
				return err
			}
		}
		return t.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(store.FormatVersion)))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// guard runs a call into bbolt, which panics on a damaged page.
func (s *Store) guard(call func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			err = s.explain(err)
		}
	}()
	return call()
}

func (s *Store) explain(err error) error {
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		err = fmt.Errorf("another process has kept it locked for %s; try again, or end that process", s.wait)
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("it is read-only or not yours (%w); mend its permissions, or choose another --store", err)
	}
	return fmt.Errorf("the store %s cannot be used: %w", s.path, err)
}

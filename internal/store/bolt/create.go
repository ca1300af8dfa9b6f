package bolt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// draftSuffix ends the name of a file that is built aside, and moved into place once it is whole.
const draftSuffix = ".new"

// makeFolder also syncs each new folder's entry, without which a power cut could take the store with it.
func makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return atomicfile.SyncFolder(parent)
}

// create builds the file aside and moves it into place, because a crash during
// bbolt's own first write leaves a file that it cannot open.
func (s *Store) create() error {
	if absent, err := s.absent(); !absent {
		return err // another process made it while this one waited
	}
	// An empty file comes first, so that a link has a target to resolve to, and is not replaced.
	empty, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(s.path)
	if err := errors.Join(err, empty.Close()); err != nil {
		return err
	}
	draft := path + draftSuffix
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer os.Remove(draft)
	db, err := bbolt.Open(draft, 0o600, &bbolt.Options{Timeout: s.wait})
	if err != nil {
		return err
	}
	err = db.Update(func(t *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, tagsBucket} {
			if _, err := t.CreateBucket(name); err != nil {
				return err
			}
		}
		return t.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(store.Format)))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return atomicfile.Move(draft, path)
}

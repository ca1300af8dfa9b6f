package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// File says where a copy of the store goes.
type File struct {
	Path string
	// Replace allows a file at Path to be replaced.
	Replace bool
	// StoreFile is the file of the store that is copied, or empty for a database.
	StoreFile string
}

// Write copies a store to the file, and counts its plans. It builds the copy
// beside its place, so that a file at the path is always a whole backup.
func (b File) Write(ctx context.Context, source store.Store) (plans int, err error) {
	if err := b.vet(); err != nil {
		return 0, err
	}
	folder, err := os.MkdirTemp(filepath.Dir(b.Path), ".planstep-backup-")
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return 0, fmt.Errorf("%s cannot be written: %w", b.Path, cause.Err)
	} else if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, filepath.Base(b.Path))
	target := bolt.New(draft)
	defer target.Close()
	// A backup of no plans needs its file too.
	if err := store.Touch(ctx, target); err != nil {
		return 0, err
	}
	copied, err := Copy(ctx, source, target, "")
	if err != nil {
		return 0, err
	}
	return copied.Written, atomicfile.Move(draft, b.Path)
}

func (b File) vet() error {
	if b.Path == "-" {
		return errors.New("a backup cannot go to standard output; name the file to write")
	}
	existing, err := os.Stat(b.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	switch live, err := os.Stat(b.StoreFile); {
	case err == nil && os.SameFile(live, existing):
		return fmt.Errorf("%s is the store itself; name another file", b.Path)
	case !existing.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name the file to write", b.Path)
	case !b.Replace:
		return fmt.Errorf("%s already exists; name another file, or replace it with --force", b.Path)
	case errors.Is(err, fs.ErrNotExist) && b.StoreFile != "":
		return fmt.Errorf("there is no store at %s, so %s is not replaced with an empty one", b.StoreFile, b.Path)
	}
	return nil
}

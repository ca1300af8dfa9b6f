// Package atomicfile writes a file whole or not at all. The libraries for this do not sync the folder or keep the
// owner, and one has no Windows build.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace returns once the content is on disk. A file that exists keeps its
// mode and owner, and a new one is private.
func Replace(path string, content []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".planstep-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if old, statErr := os.Stat(path); statErr == nil {
		keepOwner(draft, old)
		err = errors.Join(err, draft.Chmod(old.Mode().Perm()))
	}
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return Move(draft.Name(), path)
}

// MoveOver is Move onto a file that exists, whose mode and owner the draft takes.
func MoveOver(draft, path string) error {
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(draft, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	keepOwner(file, old)
	if err := errors.Join(file.Chmod(old.Mode().Perm()), file.Close()); err != nil {
		return err
	}
	return Move(draft, path)
}

// Move puts a finished draft in its place, and returns once that is on disk.
func Move(draft, path string) error {
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

package hostsetup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// save backs the file up and replaces it.
func (f File) save(before, after []byte) (Change, error) {
	done := Change{Written: true}
	target, err := followLinks(f.Path)
	if err != nil {
		return Change{}, err
	}
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return Change{}, err
		}
		return done, atomicfile.Replace(target, after)
	case err != nil:
		return Change{}, err
	case old.Mode().Perm()&0o200 == 0:
		return Change{}, errors.New("the file is read-only")
	}
	done.Backup = f.backupPath()
	if err := f.backUp(done.Backup, before); err != nil {
		return Change{}, fmt.Errorf("cannot make a backup: %w", err)
	}
	return done, atomicfile.Replace(target, after)
}

// followLinks returns the file that a write to path should replace. Unlike filepath.EvalSymlinks it
// also follows a link whose target does not exist yet.
func followLinks(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			// A ".." in the link is relative to the real folder, which may itself be behind a link.
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return "", fmt.Errorf("more than %d symbolic links in a row", mostLinks)
}

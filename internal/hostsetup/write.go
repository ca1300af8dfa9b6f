package hostsetup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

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

// replaceFile writes the file whole or not at all, with the mode and owner of like. Without like the
// file is private, since hosts keep keys in these files.
func replaceFile(path string, content []byte, like fs.FileInfo) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".planstep-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())

	_, err = temp.Write(content)
	if like != nil {
		keepOwner(temp, like)
		err = errors.Join(err, temp.Chmod(like.Mode().Perm()))
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

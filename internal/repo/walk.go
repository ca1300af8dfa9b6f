package repo

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// mostWalked bounds the files of a folder that git does not list.
const mostWalked = 200_000

// generated are the folders that a walk passes over, having no ignore file to go by.
var generated = []string{".git", "node_modules", "__pycache__", ".pytest_cache", ".venv", "target"}

// Walk takes a snapshot of a folder without git. Since nothing says which files are secret or generated, it copies
// only those that are wanted, and notes the rest.
func (s *Snapshots) Walk(ctx context.Context, owner, dir string, wanted func(path string) bool) (Snapshot, error) {
	o, files, isLeftOut := s.objects(sha1Length), map[string]Entry{}, s.leftOutOf(dir)
	visit := func(path string, entry fs.DirEntry, err error) error {
		file, _ := filepath.Rel(dir, path) // it lies in dir
		file = filepath.ToSlash(file)
		switch {
		case err != nil: // what cannot be listed has no files that a check could read
		case entry.IsDir() && path != dir && (slices.Contains(generated, entry.Name()) || isLeftOut(file)):
			return fs.SkipDir
		case len(files) == mostWalked:
			return fmt.Errorf("%s has more than %d files, and git does not list them", dir, mostWalked)
		case !entry.IsDir() && !isLeftOut(file):
			if files[file], err = o.readPlain(path, wanted(file)); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	tree, err := s.making(ctx, owner, func() (string, error) {
		if err := o.create(); err != nil {
			return "", err
		}
		if err := filepath.WalkDir(dir, visit); err != nil {
			return "", err
		}
		return o.edit("", files)
	})
	return Snapshot{Tree: tree}, err
}

// readPlain stores a file as it is, or notes it.
func (o objects) readPlain(path string, wanted bool) (Entry, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return Entry{}, nil
	case wanted && info.Mode()&fs.ModeSymlink != 0:
		return o.readLink(path)
	case !wanted || !info.Mode().IsRegular() || info.Size() > LargestUntracked:
		return o.noted(info), nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return o.noted(info), nil
	}
	id, err := o.write("blob", content)
	return Entry{settings{fileMode: true, symlinks: true}.modeOf(info, ""), id}, err
}

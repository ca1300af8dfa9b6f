package protect

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/planstep/planstep/internal/sys/gitstate"
)

// MaxFiles bounds a Note, which is stored with each plan.
const MaxFiles = 20_000

// Note has the mark of each protected file, by its path with slashes. A mark is a digest of the
// content, and after a space anything else that matters. That of a file that does not exist is empty.
type Note map[string]string

// Take notes the files of a worktree that the patterns cover, and keeps their texts.
func (c Copies) Take(ctx context.Context, dir string, patterns Patterns) (Note, error) {
	files, err := gitstate.Files(ctx, dir)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(file string, _ bool) bool { return !patterns.Cover(file) })
	if len(files) > MaxFiles {
		return nil, fmt.Errorf("protect covers %d files in %s, and may cover %d at most", len(files), dir, MaxFiles)
	}
	note := Note{}
	for file := range files {
		// The store keeps JSON, in which such a name would become another file's.
		if mark := c.mark(dir, file); mark != "" && strings.ToValidUTF8(file, "") == file {
			note[file] = mark
		}
	}
	c.prune()
	return note, nil
}

// Committed notes the covered files that have changed since a commit, as that has them.
// It is empty if git cannot tell.
func (c Copies) Committed(ctx context.Context, dir string, patterns Patterns, commit string) Note {
	note := Note{}
	for file, content := range gitstate.Originals(ctx, dir, commit, patterns.Cover) {
		note[file] = c.keep(content)
	}
	return note
}

// Changed returns the present mark of each noted file that differs. A file that was not noted is free.
func (c Copies) Changed(dir string, note Note, patterns Patterns) Note {
	changed := Note{}
	for file, noted := range note {
		if !patterns.Cover(file) || noted == "" {
			continue
		}
		if mark := c.mark(dir, file); mark != noted {
			changed[file] = mark
		}
	}
	return changed
}

// Paths returns the files of a note, sorted.
func (n Note) Paths() []string { return slices.Sorted(maps.Keys(n)) }

// mark tells a link from the file that it replaced, since test runners pass over links.
func (c Copies) mark(dir, file string) string {
	path := filepath.Join(dir, filepath.FromSlash(file))
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return ""
	}
	var digest string
	if err == nil {
		digest, err = c.digest(target)
	}
	if err != nil {
		return "- not a readable file"
	}
	if target == path {
		return digest
	}
	if inside, err := filepath.Rel(dir, target); err == nil {
		target = inside
	}
	return digest + " a link to " + strings.ToValidUTF8(filepath.ToSlash(target), "?")
}

func (c Copies) digest(path string) (string, error) {
	// Opening a FIFO would wait for a writer.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", errors.Join(err, fs.ErrInvalid)
	}
	if info.Size() <= maxCopyBytes {
		content, err := os.ReadFile(path)
		return c.keep(content), err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)[:digestBytes]), err
}

// Package gitstate asks git how a folder's files stand. It is the one place that decides which files have changed.
package gitstate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/workspace"
)

// mostHashed bounds the bytes read for one digest. Files beyond it count by their size and time.
const mostHashed = 64 << 20

// Tree is a folder in a git worktree at one moment. Files that git ignores are no part of it.
type Tree struct {
	// Commit is empty before the first commit.
	Commit string

	root, dir   string
	uncommitted []string
	// linked are the files that Marked leaves out.
	linked []string
}

// Look returns nil if dir is in no repository, or git cannot tell.
func Look(ctx context.Context, dir string) *Tree {
	root := workspace.CheckoutRoot(dir)
	if root == "" {
		return nil
	}
	entries, err := git(ctx, dir, withoutFilters(ctx, dir), "status", "--porcelain=v2", "-z", "--branch",
		"--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", "--", ".")
	if err != nil {
		return nil
	}
	tree := &Tree{root: root, dir: dir}
	fieldsBeforePath := map[byte]int{'1': 8, 'u': 10, '?': 1}
	for _, entry := range entries {
		if commit, ok := strings.CutPrefix(entry, "# branch.oid "); ok && workspace.IsCommit(commit) {
			tree.Commit = commit
		} else if n := fieldsBeforePath[entry[0]]; n > 0 {
			fields := strings.SplitN(entry, " ", n+1)
			tree.uncommitted = append(tree.uncommitted, fields[len(fields)-1])
		}
	}
	return tree
}

// Uncommitted reports whether any file differs from the tree's commit.
func (t *Tree) Uncommitted() bool { return len(t.uncommitted) > 0 }

// changed lists the paths that differ from a commit, or with none from an empty repository.
func (t *Tree) changed(ctx context.Context, commit string) (paths []string, err error) {
	switch {
	case commit == t.Commit:
	case commit == "":
		paths, err = git(ctx, t.dir, nil, "ls-tree", "-r", "-z", "--name-only", "--full-name", t.Commit)
	case !workspace.IsCommit(commit):
		err = fmt.Errorf("%q is not a commit", commit)
	default:
		paths, err = git(ctx, t.dir, nil, "diff-tree", "-r", "-z", "--name-only", commit, t.Commit, "--", ".")
	}
	paths = append(slices.DeleteFunc(paths, t.isOurs), t.uncommitted...)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// ChangedSince lists the paths that differ from a commit, but for files last written before a time.
func (t *Tree) ChangedSince(ctx context.Context, commit string, since time.Time) ([]string, error) {
	const fileClockLag = 10 * time.Millisecond
	paths, err := t.changed(ctx, commit)
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Lstat(filepath.Join(t.root, path))
		return err == nil && info.ModTime().Before(since.Add(-fileClockLag))
	}), err
}

// Digest identifies the content of the files by how it differs from a commit, so committing them does not change it.
func (t *Tree) Digest(ctx context.Context, commit string) (string, error) {
	paths, err := t.changed(ctx, commit)
	hash, room := sha256.New(), int64(mostHashed)
	for _, path := range paths {
		fmt.Fprintf(hash, "\x00%s\x00", path)
		room -= describe(hash, filepath.Join(t.root, path), room)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8]), err
}

// describe writes what tells one version of a file from another, and returns how many bytes it read.
func describe(to io.Writer, path string, room int64) (read int64) {
	info, err := os.Lstat(path)
	if err != nil {
		return 0
	}
	fmt.Fprint(to, info.Mode())
	if info.Mode().IsRegular() && info.Size() <= room {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			read, _ = io.CopyN(to, file, info.Size()) // a file that cannot be read whole differs
			return read
		}
	}
	fmt.Fprint(to, info.Size(), info.ModTime().UnixNano())
	return 0
}

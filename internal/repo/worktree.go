package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IncludeFile names, in the form of .gitignore, the ignored files that a new worktree gets a copy of.
const IncludeFile = ".worktreeinclude"

// Worktree is one that planstep has made. Whatever an agent does in it, including to its .git, git is never led to
// another repository. One goroutine uses it at a time.
type Worktree struct {
	Root string

	repository *Repository
	// entry is the worktree's folder inside the repository. It is empty if that has been lost.
	entry string
}

// AddWorktree makes an empty worktree in a folder that does not exist. CheckOut fills it.
func (r *Repository) AddWorktree(ctx context.Context, root, commit string) (*Worktree, error) {
	r.registering.Lock()
	// If it were stopped half way, it would leave an entry that breaks git's other commands.
	_, err := r.git.Run(context.WithoutCancel(ctx), "worktree", "add", "--detach", "--no-checkout", root, commit)
	r.registering.Unlock()
	if err != nil {
		return nil, err
	}
	return r.Worktree(root), nil
}

// Worktree returns the one that was made in a folder, in whatever state it was left.
func (r *Repository) Worktree(root string) *Worktree {
	return &Worktree{Root: root, repository: r, entry: r.worktreeEntries()[root]}
}

// WorktreesIn lists the roots of those in a folder. After a kill, one may be only on the disk or only known to git.
func (r *Repository) WorktreesIn(folder string) (roots []string) {
	onDisk, _ := os.ReadDir(folder) // what cannot be listed cannot be removed either
	for _, each := range onDisk {
		roots = append(roots, filepath.Join(folder, each.Name()))
	}
	for root := range r.worktreeEntries() {
		if filepath.Dir(root) == folder && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// worktreeEntries has each linked worktree's folder inside the repository, by its root.
func (r *Repository) worktreeEntries() map[string]string {
	byRoot := map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(r.common, "worktrees")) // there may be none
	for _, each := range entries {
		entry := filepath.Join(r.common, "worktrees", each.Name())
		content, _ := os.ReadFile(filepath.Join(entry, "gitdir")) // without one it is nobody's
		target := filepath.FromSlash(strings.TrimSpace(string(content)))
		if !filepath.IsAbs(target) {
			target = filepath.Join(entry, target)
		}
		byRoot[filepath.Dir(target)] = entry
	}
	return byRoot
}

// Dir is the counterpart of the folder in which the repository was opened.
func (w *Worktree) Dir() string {
	return filepath.Join(w.Root, filepath.FromSlash(w.repository.Prefix))
}

func (w *Worktree) git() Git {
	git := w.repository.git
	git.Dir = w.Root
	git.Env = append([]string{"GIT_DIR=" + w.entry, "GIT_WORK_TREE=" + w.Root}, git.Env...)
	return git
}

// CheckOut makes the files those of a commit, with HEAD detached at it. Only ignored files stay.
func (w *Worktree) CheckOut(ctx context.Context, commit string) error {
	if w.entry == "" {
		return errors.New("git no longer knows the worktree " + w.Root)
	}
	for _, leftover := range []string{"index.lock", "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer"} {
		if err := os.RemoveAll(filepath.Join(w.entry, leftover)); err != nil {
			return err
		}
	}
	if _, err := w.git().Run(ctx, "checkout", "--quiet", "--force", "--detach", commit); err != nil {
		return err
	}
	if _, err := w.git().Run(ctx, "clean", "-ffdq"); err != nil {
		return err
	}
	return os.MkdirAll(w.Dir(), 0o777) // the commit may have no file there
}

// Detach puts HEAD at a commit and changes no file, so that what differs shows as uncommitted.
func (w *Worktree) Detach(ctx context.Context, commit string) error {
	_, err := w.git().Run(ctx, "update-ref", "--no-deref", "HEAD", commit)
	return err
}

// Clean reports whether the files are those of HEAD, apart from ignored ones.
func (w *Worktree) Clean(ctx context.Context) (bool, error) {
	changed, err := w.git().Run(ctx, "status", "--porcelain", "--untracked-files=normal")
	return changed == "", err
}

// Capture returns the tree of the worktree's files, committed or not, without those that git ignores.
// base is the commit that they began from.
func (w *Worktree) Capture(ctx context.Context, base string) (tree string, err error) {
	git := w.git()
	if w.entry == "" {
		git = (&Worktree{w.Root, w.repository, w.repository.common}).git()
	}
	err = withIndex(git, func(git Git, index string) error {
		// The worktree's own index spares reading every file, and knows which ignored ones were added by force.
		if w.entry == "" || copyFile(filepath.Join(w.entry, "index"), index) != nil {
			_ = os.Remove(index) // it may be half a copy
			if _, err := git.Run(ctx, "read-tree", base); err != nil {
				return err
			}
		}
		if err := w.flatten(ctx, git); err != nil {
			return err
		}
		if _, err := git.Run(ctx, "add", "--all", "--sparse"); err != nil {
			return err
		}
		tree, err = git.Run(ctx, "write-tree")
		return err
	})
	return tree, err
}

// flatten makes plain files of a repository that a tool has started in the worktree, which git would take for a
// submodule and leave out. Changes inside a real submodule belong to another repository, and are refused.
func (w *Worktree) flatten(ctx context.Context, git Git) error {
	for again := true; again; {
		entries, err := git.Fields(ctx, "status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames")
		if err != nil {
			return err
		}
		again = false
		for _, entry := range entries {
			facts := strings.SplitN(entry, " ", 9) // the third is S and three marks for a submodule, the last its path
			if path, untracked := strings.CutPrefix(entry, "? "); untracked && strings.HasSuffix(path, "/") {
				inner := filepath.Join(w.Root, path, ".git")
				if _, err := os.Lstat(inner); err == nil {
					again = removeAll(inner) == nil
				}
			} else if facts[0] == "1" && facts[2][0] == 'S' && facts[2][2] == 'M' {
				return fmt.Errorf("it changes files in the submodule %s, which only --in-place can keep", facts[8])
			}
		}
	}
	return nil
}

// Include copies the ignored files that IncludeFile names from the opened checkout.
func (w *Worktree) Include(ctx context.Context) error {
	r := w.repository
	patterns := filepath.Join(r.Root, IncludeFile)
	if !isRegular(patterns) {
		return nil
	}
	named, err := r.git.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
	if err != nil || named == nil {
		return err
	}
	for i := range named {
		named[i] = "./" + named[i]
	}
	ignored, err := w.git().ignoredAmong(ctx, named...) // any other would be committed
	if err != nil {
		return err
	}
	for _, path := range ignored {
		from, to := filepath.Join(r.Root, path), filepath.Join(w.Root, path)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if target, notLink := os.Readlink(from); notLink == nil && !isRegular(from) {
			err = os.Symlink(target, to)
		} else if isRegular(from) {
			err = copyFile(from, to)
		}
		if err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}

// Remove deletes the worktree with all that is in it, and no other's entry.
func (w *Worktree) Remove() error {
	if err := removeAll(w.Root); err != nil || w.entry == "" {
		return err
	}
	w.repository.registering.Lock()
	defer w.repository.registering.Unlock()
	return os.RemoveAll(w.entry)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// copyFile keeps the time as well as the mode, since git trusts an index only for files that are older than it.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

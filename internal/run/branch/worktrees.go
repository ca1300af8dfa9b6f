package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// worktrees are those of one plan: one in which commits are checked, and as many as hosts need at once.
type worktrees struct {
	repo   *repo.Repository
	folder string
	// checking is nil until it is first needed.
	checking *worktree

	mu   sync.Mutex
	made int
	free []*worktree
}

// worktree is reused, with the ignored files that its setup and its builds have left.
type worktree struct {
	*repo.Worktree
	// setUpFor is the commit whose dependencies are installed, if that is known.
	setUpFor string
	// bySetup are the files that the setup command has left in submodules, which are nobody's work.
	bySetup []string
}

func newWorktrees(r *repo.Repository, folder string) (*worktrees, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	folder, err := filepath.EvalSymlinks(folder) // git knows them by their real paths
	return &worktrees{repo: r, folder: folder}, err
}

func (ws *worktrees) holds(root string) bool { return filepath.Dir(root) == ws.folder }

// take returns a worktree that has a commit's files, and is the caller's until giveBack.
func (ws *worktrees) take(ctx context.Context, commit string) (*worktree, error) {
	var tree *worktree
	ws.mu.Lock()
	if last := len(ws.free) - 1; last >= 0 {
		tree, ws.free = ws.free[last], ws.free[:last]
	} else {
		ws.made++
	}
	name := strconv.Itoa(ws.made)
	ws.mu.Unlock()
	return ws.fill(ctx, tree, name, commit)
}

// giveBack is only for a worktree whose work has been saved.
func (ws *worktrees) giveBack(tree *worktree) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.free = append(ws.free, tree)
}

// forChecks returns the worktree that no host works in, with a commit's files.
func (ws *worktrees) forChecks(ctx context.Context, commit string) (_ *worktree, err error) {
	ws.checking, err = ws.fill(ctx, ws.checking, "checks", commit)
	return ws.checking, err
}

// fill checks a commit out. If there is no worktree, or it is past repair, it makes a new one.
func (ws *worktrees) fill(ctx context.Context, tree *worktree, name, commit string) (*worktree, error) {
	root := filepath.Join(ws.folder, name)
	if tree != nil {
		if tree.CheckOut(ctx, commit) == nil {
			return tree, nil
		}
		root = tree.Root
	}
	if err := cmp.Or(context.Cause(ctx), ws.repo.Worktree(root).Remove()); err != nil {
		return nil, err
	}
	made, err := ws.repo.AddWorktree(ctx, root, commit)
	if err == nil {
		err = made.CheckOut(ctx, commit)
	}
	if err == nil {
		err = made.Include(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the worktree %s cannot be made: %w", root, err)
	}
	return &worktree{Worktree: made}, nil
}

// removeAllBut removes every worktree that does not hold unsaved work.
func (ws *worktrees) removeAllBut(unsaved []string) error {
	ws.checking, ws.free = nil, nil
	roots := without(ws.repo.WorktreesIn(ws.folder), unsaved...)
	problems := make([]error, len(roots))
	var removing sync.WaitGroup
	for i, root := range roots {
		removing.Go(func() { problems[i] = ws.repo.Worktree(root).Remove() })
	}
	removing.Wait()
	return errors.Join(problems...)
}

// setUp runs the project's setup command in a worktree that has a commit's files, unless its dependencies are those
// that were last installed there. It returns no run if none was needed.
func (w *Worker) setUp(ctx context.Context, tree *worktree, commit string) (*plan.CheckRun, error) {
	command := w.engine.Checks.Setup(w.place)
	if len(command) == 0 {
		return nil, nil
	}
	if tree.setUpFor != "" {
		changes, err := w.repo.Diff(ctx, tree.setUpFor, commit)
		if err != nil || !slices.ContainsFunc(changes, changesDependencies) {
			return nil, err
		}
	}
	tree.setUpFor = ""
	ran := w.engine.Checks.RunSetup(ctx, w.place, tree.Dir(), command)
	if !ran.Passed { // a download may well succeed the second time
		ran = w.engine.Checks.RunSetup(ctx, w.place, tree.Dir(), command)
	}
	if ctx.Err() != nil || !ran.Passed {
		return &ran, context.Cause(ctx)
	}
	// The next checkout removes whatever it wrote that git does not ignore, and it must then run again.
	if clean, err := tree.Clean(ctx); err != nil || !clean {
		return &ran, err
	}
	tree.setUpFor = commit
	return &ran, nil
}

func changesDependencies(change repo.Change) bool { return protect.IsDependencyList(change.Path) }

package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// WorkBetween returns what changed in a folder between two commits. An empty one has no files.
func (e *Engine) WorkBetween(ctx context.Context, planID, dir, from, to string) FolderWork {
	before, after := e.snapshotAt(ctx, planID, dir, from), e.snapshotAt(ctx, planID, dir, to)
	return e.workFrom(ctx, dir, before.Tree, after.Tree)
}

// workFrom returns what changed in a folder between two snapshots.
func (e *Engine) workFrom(ctx context.Context, dir, before, after string) FolderWork {
	changes, known := e.changes(ctx, dir, before, after)
	return FolderWork{Dir: dir, Changes: changes, Unknown: !known}
}

// WorkOnBranch is WorkBetween for all that a merge would bring, which may lie outside a plan's sub-folder.
func (e *Engine) WorkOnBranch(ctx context.Context, planID, dir, from, to string) FolderWork {
	return e.WorkBetween(ctx, planID, e.holdingAll(ctx, planID, dir, from, to), from, to)
}

// holdingAll returns a folder, or its checkout's root if two commits differ outside it.
func (e *Engine) holdingAll(ctx context.Context, planID, dir, from, to string) string {
	root := workspace.CheckoutRoot(dir)
	if root == "" || root == dir {
		return dir
	}
	prefix := repo.Prefix(dir)
	isOutside := func(c repo.Change) bool { return !strings.HasPrefix(c.Path, prefix) }
	if slices.ContainsFunc(e.WorkBetween(ctx, planID, root, from, to).Changes, isOutside) {
		return root
	}
	return dir
}

// WorkSince returns what has changed in a folder since a snapshot.
func (e *Engine) WorkSince(ctx context.Context, planID, dir, snapshot string) FolderWork {
	if !e.snapshots.Has(snapshot) { // the folder may be another machine's
		return FolderWork{Dir: dir, Unknown: true}
	}
	return e.workFrom(ctx, dir, snapshot, e.glanceAt(ctx, planID, dir).Tree)
}

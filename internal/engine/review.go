package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// ViewWhole is View for a reader of most of a plan's records.
func (e *Engine) ViewWhole(ctx context.Context, planID string, read func(*plan.Plan, time.Time) error) error {
	return e.viewWhole(ctx, planID, read)
}

// WorkBetween returns what changed in a folder between two commits. An empty one has no files.
func (e *Engine) WorkBetween(ctx context.Context, planID, dir, from, to string) FolderWork {
	before, after := e.snapshotAt(ctx, planID, dir, from), e.snapshotAt(ctx, planID, dir, to)
	changes, known := e.changes(ctx, dir, before.Tree, after.Tree)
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
	changes, known := e.changes(ctx, dir, snapshot, e.glanceAt(ctx, planID, dir).Tree)
	return FolderWork{Dir: dir, Changes: changes, Unknown: !known}
}

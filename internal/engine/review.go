package engine

import (
	"context"
	"time"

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

// WorkSince returns what has changed in a folder since a snapshot.
func (e *Engine) WorkSince(ctx context.Context, planID, dir, snapshot string) FolderWork {
	if !e.snapshots.Has(snapshot) { // the folder may be another machine's
		return FolderWork{Dir: dir, Unknown: true}
	}
	changes, known := e.changes(ctx, dir, snapshot, e.glanceAt(ctx, planID, dir).Tree)
	return FolderWork{Dir: dir, Changes: changes, Unknown: !known}
}

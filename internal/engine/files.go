package engine

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// This file looks at a plan's files. Nothing in it may be called inside a transaction.

// snapshotPatience is how long a call waits for git, before it goes on without knowing the files.
const snapshotPatience = 10 * time.Second

// Snapshots returns the snapshots of the data folder. A plan owns its own under its id.
func (e *Engine) Snapshots() *repo.Snapshots { return e.snapshots }

// snapshotOf returns a folder's files as they are now. It is the zero value outside a repository, and if git fails or
// is slow. One that is taken before its plan has an id must be given to keepSnapshots.
func (e *Engine) snapshotOf(ctx context.Context, planID, dir string) repo.Snapshot {
	taken := e.glanceAt(ctx, planID, dir)
	e.snapshots.Sighted(planID, dir, taken.Tree)
	return taken
}

// glanceAt is snapshotOf for a reader. What it sees binds nobody, since a person may look at any moment.
func (e *Engine) glanceAt(ctx context.Context, planID, dir string) repo.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, snapshotPatience)
	defer cancel()
	taken, _ := e.snapshots.Take(ctx, planID, dir)
	return taken
}

// snapshotAt is snapshotOf for a revision of the folder's repository, such as "HEAD".
func (e *Engine) snapshotAt(ctx context.Context, planID, dir, revision string) repo.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, snapshotPatience)
	defer cancel()
	taken, _ := e.snapshots.OfCommit(ctx, planID, dir, revision)
	return taken
}

// keepSnapshots makes a plan an owner of snapshots. If that fails, its changes may later be unknown.
func (e *Engine) keepSnapshots(planID string, trees ...string) {
	ctx, cancel := context.WithTimeout(context.Background(), snapshotPatience)
	defer cancel()
	_ = e.snapshots.Keep(ctx, planID, trees...)
}

// releaseSnapshots ends a deleted plan's hold on them. What no plan keeps goes at once with sweep, or else soon.
func (e *Engine) releaseSnapshots(ctx context.Context, planID string, sweep bool) error {
	if err := e.snapshots.Release(planID); err != nil {
		return err
	}
	if e.snapshots.SweepLater(); !sweep {
		return nil
	}
	e.removeOldFolders()
	return e.snapshots.SweepIfDue(ctx)
}

// changes lists the files that differ between two snapshots of a folder. Marks in a linked file are no change.
func (e *Engine) changes(ctx context.Context, dir, from, to string) (changes []repo.Change, known bool) {
	changes, err := e.snapshots.Changes(from, to)
	return e.withoutMarks(ctx, dir, changes), err == nil
}

// noteFiles writes into the runs of a plan's checks which files they were made on.
func (e *Engine) noteFiles(ctx context.Context, planID, dir string, runs []plan.CheckRun) {
	on := e.snapshotOf(ctx, planID, dir)
	if on.Dirty {
		changes, known := e.changes(ctx, dir, e.snapshotAt(ctx, planID, dir, on.Commit).Tree, on.Tree)
		on.Dirty = !known || len(changes) > 0
	}
	for i := range runs {
		runs[i].Commit, runs[i].Uncommitted, runs[i].Files = on.Commit, on.Dirty, on.Tree
	}
}

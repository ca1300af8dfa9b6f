package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// Deletion is what came of asking for a plan to be deleted.
type Deletion struct {
	Deleted bool `json:"deleted"`
	// Warnings say where its text still is.
	Warnings []string `json:"warnings,omitempty"`
}

func closedBefore(h plan.Header, moment time.Time) bool {
	return h.State.Closed() && h.Updated.Before(moment)
}

// Delete removes a plan and its history for good.
func (e *Engine) Delete(ctx context.Context, id string) (Deletion, error) {
	return e.deleteIf(ctx, id, true, func(plan.Header) bool { return true })
}

// Prune deletes a plan if it is closed and last changed before a moment. It may have been reopened since it was listed.
func (e *Engine) Prune(ctx context.Context, id string, before time.Time) (Deletion, error) {
	// Sweeping the snapshots is slow, so it waits for the last of the plans that are pruned together.
	old, err := e.List(ctx, Query{ClosedBefore: before, Limit: 2})
	return e.deleteIf(ctx, id, err != nil || len(old) < 2, func(h plan.Header) bool { return closedBefore(h, before) })
}

func (e *Engine) deleteIf(ctx context.Context, id string, last bool, wanted func(plan.Header) bool) (Deletion, error) {
	var deleted bool
	var ranIn []string
	err := e.write(ctx, Approver, func(t *txn) error {
		p, err := t.loadOwn(id)
		if deleted = err == nil && wanted(p.Header); !deleted {
			return err
		}
		if p.Branch().Name != "" {
			ranIn = []string{p.Workspace, p.Dir}
		}
		return t.Delete(id)
	})
	if err != nil || !deleted {
		return Deletion{}, err
	}
	ctx = context.WithoutCancel(ctx)
	remains := e.erase(ctx, id, last)
	if err := e.removeUnlanded(ctx, id, ranIn); err != nil {
		remains = append(remains, fmt.Sprintf("Unlanded work may still be under %s: %v.", repo.RefsOf(id), err))
	}
	return Deletion{Deleted: true, Warnings: remains}, nil
}

// erase removes what a deleted plan has left on the disk, and says what remains.
func (e *Engine) erase(ctx context.Context, id string, last bool) []string {
	remains, err := e.store.Erase(ctx, id)
	if err != nil {
		remains = append(remains, fmt.Sprintf("The text is in the store's free space until the next deletion: %v.", err))
	}
	if err := e.releaseSnapshots(ctx, id, last); err != nil {
		remains = append(remains, fmt.Sprintf("The snapshots of its files are still in the data folder: %v.", err))
	}
	return remains
}

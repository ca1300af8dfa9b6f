package desk

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/engine"
)

// Prune asks for a plan to be deleted if it is closed and has not changed since Before.
type Prune struct {
	Before time.Time `json:"before"`
}

// Pruned is the reply to a Prune.
type Pruned = engine.Deletion

// Prune deletes an old closed plan for good.
func (d Desk) Prune(ctx context.Context, planID string, prune Prune) (Pruned, error) {
	return d.Engine.Prune(ctx, planID, prune.Before)
}

// Prunable lists as many as it may of the closed plans that have not changed since a moment.
func (d Desk) Prunable(ctx context.Context, before time.Time) (ListReply, error) {
	return d.list(ctx, ListRequest{ClosedBefore: before, Limit: MostListed})
}

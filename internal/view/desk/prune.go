package desk

import (
	"context"
	"time"
)

// Prune asks for a plan to be deleted if it is closed and has not changed since Before.
type Prune struct {
	Before time.Time `json:"before"`
}

// Pruned is the reply to a Prune.
type Pruned struct {
	Deleted bool `json:"deleted"`
}

// Prune deletes an old closed plan for good.
func (d Desk) Prune(ctx context.Context, planID string, prune Prune) (Pruned, error) {
	deleted, err := d.Engine.Prune(ctx, planID, prune.Before)
	return Pruned{deleted}, err
}

// Prunable lists as many as it may of the closed plans that have not changed since a moment.
func (d Desk) Prunable(ctx context.Context, before time.Time) (ListReply, error) {
	return d.list(ctx, ListRequest{ClosedBefore: before, Limit: MostListed})
}

package engine

import (
	"context"
	"time"

	"github.com/planstep/planstep/plan"
)

func closedBefore(h plan.Header, moment time.Time) bool {
	return h.State.Closed() && h.Updated.Before(moment)
}

// Prune deletes a plan if it is closed and last changed before a moment, and reports
// whether it did. A plan may have been reopened since it was listed.
func (e *Engine) Prune(ctx context.Context, id string, before time.Time) (deleted bool, err error) {
	err = e.write(ctx, Approver, func(t *txn) error {
		p, _, err := t.loadOwn(id)
		if deleted = err == nil && closedBefore(p.Header, before); !deleted {
			return err
		}
		return t.Delete(id)
	})
	return deleted && err == nil, err
}

package engine

import (
	"context"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/plan"
)

// Judge returns the judge of this engine's checks. It must not be asked inside a transaction.
func (e *Engine) Judge() gate.Judge { return e.judgeOf("") }

// judgeOf is Judge for a plan, which then keeps the snapshots that its checks ran on.
func (e *Engine) judgeOf(planID string) gate.Judge {
	note := func(ctx context.Context, dir string, runs []plan.CheckRun) { e.noteFiles(ctx, planID, dir, runs) }
	return gate.Judge{Catalog: e.Checks, Turns: e.checkSlots, NoteFiles: note}
}

// keepClaim renews the reporter's lease while a step's commands run or wait their turn, until stop is called.
func (e *Engine) keepClaim(ctx context.Context, at site, r plan.Report, first Turn) (stop func()) {
	stepID, epoch := r.StepID, first.Epoch
	inHand := first.Status == plan.InProgress && slices.Contains(first.Ready, stepID) // its lease has lapsed
	for _, s := range first.Taken {
		if s.Agent == at.agent && slices.Contains(r.Steps(), s.ID) {
			stepID, epoch, inHand = s.ID, s.Epoch, true
		}
	}
	if !inHand || !slices.ContainsFunc(first.ChecksDue, gate.IsCommand) {
		return func() {}
	}
	renew := func() (stands bool) {
		// After a fault in the store, the next renewal may still be in time.
		return e.changeAt(ctx, at, nil, func(_ *txn, p *plan.Plan, call plan.Call) error {
			stands = p.KeepClaim(call, stepID, epoch)
			return nil
		}) != nil || stands
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for renew() {
			select {
			case <-time.After(e.Lease / 4):
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

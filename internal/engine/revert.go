package engine

import (
	"context"

	"github.com/planstep/planstep/plan"
)

const revertVia = "on the command line"

// ViewReverted shows a plan as it would be after a revert, and stores nothing.
func (e *Engine) ViewReverted(
	ctx context.Context, planID string, r plan.Revert, read func(*plan.Plan, plan.Effect),
) error {
	if err := e.Require(Approver); err != nil {
		return err
	}
	return e.asPerson(revertVia).ViewAs(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		effect, err := p.ApplyRevert(call, r)
		if err = e.admit(p, err, nil); err == nil {
			read(p, effect)
		}
		return err
	})
}

// FinishRevert applies the plan's stored revert once its commit is on the branch, unless that has been done.
func (e *Engine) FinishRevert(ctx context.Context, planID, commit string) error {
	return e.steer(ctx, planID, revertVia, func(p *plan.Plan, call plan.Call) error {
		r := p.Branch().Reverting
		if r == nil || r.Commit != commit {
			return nil
		}
		_, err := p.ApplyRevert(call, *r)
		return e.admit(p, err, nil)
	})
}

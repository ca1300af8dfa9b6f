package engine

import (
	"context"

	"github.com/planstep/planstep/plan"
)

// RecordActivity is plan.Plan.RecordActivity. A plan that has not changed is not written.
func (e *Engine) RecordActivity(ctx context.Context, planID, stepID string, claim int, seen []plan.ToolCall) error {
	return e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		p.RecordActivity(call, stepID, claim, seen)
		return nil
	})
}

// FollowAgent is plan.Plan.FollowAgent for an agent that is now in a folder. It returns the worktree in which it
// was last seen: that folder's, or from if the folder is in none of the plan's repository.
func (e *Engine) FollowAgent(
	ctx context.Context, planID, stepID string, claim int, from, folder string,
) (string, error) {
	last := from
	err := e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		if to, outside := e.livingPlace(e.placeOf(p)).Worktree(folder); outside == nil {
			p.FollowAgent(call, stepID, claim, from, to)
			last = to
		}
		return nil
	})
	return last, err
}

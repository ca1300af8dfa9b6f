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

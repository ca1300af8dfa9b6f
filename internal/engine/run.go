package engine

import (
	"context"

	"github.com/planstep/planstep/plan"
)

// KeepRun commits what a run notes about itself and its work. A refusal by keep changes nothing.
func (e *Engine) KeepRun(ctx context.Context, planID string, keep func(*plan.Plan, plan.Call) error) error {
	return e.change(ctx, planID, "", keep)
}

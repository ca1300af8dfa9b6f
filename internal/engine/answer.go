package engine

import (
	"context"

	"github.com/planstep/planstep/plan"
)

// Answer stores a plan's answer and closes it.
func (e *Engine) Answer(
	ctx context.Context, planID, answer string, partial bool,
) (overview plan.Overview, repeated bool, err error) {
	err = e.change(ctx, planID, agentOf(ctx), func(p *plan.Plan, call plan.Call) error {
		stored, err := p.Answer(call, answer, partial)
		overview, repeated = p.Overview(call.Now), !stored
		return err
	})
	return overview, repeated, err
}

package engine

import (
	"context"
	"errors"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/plan"
)

// Answer stores a plan's answer and closes it, however long its required checks take.
func (e *Engine) Answer(
	ctx context.Context, planID, answer string, partial bool,
) (overview plan.Overview, repeated bool, err error) {
	for {
		if overview, repeated, err = e.TryAnswer(ctx, planID, answer, partial); !errors.Is(err, jobs.ErrRunning) {
			return overview, repeated, err
		} else if ctx.Err() != nil {
			return overview, false, ctx.Err()
		}
	}
}

// TryAnswer is Answer for a host. It returns jobs.ErrRunning if the checks outlast its patience.
func (e *Engine) TryAnswer(
	ctx context.Context, planID, answer string, partial bool,
) (overview plan.Overview, repeated bool, err error) {
	outcome, err := e.close(ctx, &closer{
		planID: planID, agent: e.caller.agent, partial: partial,
		apply: func(p *plan.Plan, call plan.Call) (bool, error) { return p.Answer(call, answer, partial) },
	})
	return outcome.Overview, outcome.repeated, err
}

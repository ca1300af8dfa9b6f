package engine

import (
	"cmp"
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
		c := e.answering(planID, answer, partial)
		c.heedless, c.forRun = true, e.caller.heedsNotes
		if outcome, err := e.close(ctx, c); !errors.Is(err, jobs.ErrRunning) {
			return outcome.Overview, outcome.repeated, err
		} else if ctx.Err() != nil {
			return outcome.Overview, false, ctx.Err()
		}
	}
}

// HeedingNotes returns the engine whose Answer is refused while a note has reached no agent.
func (e Engine) HeedingNotes() *Engine {
	e.caller.heedsNotes = true
	return &e
}

// TryAnswer is Answer for a host. It returns jobs.ErrRunning if the checks outlast its patience,
// and is refused once while its agent has an unread message.
func (e *Engine) TryAnswer(
	ctx context.Context, planID, answer string, partial bool,
) (overview plan.Overview, repeated bool, err error) {
	outcome, err := e.close(ctx, e.answering(planID, answer, partial))
	return outcome.Overview, outcome.repeated, err
}

func (e *Engine) answering(planID, answer string, partial bool) *closer {
	return &closer{
		planID: planID, agent: e.caller.agent, partial: partial,
		apply: func(p *plan.Plan, call plan.Call) (bool, error) { return p.Answer(call, answer, partial) },
	}
}

// RefuseUnread is the refusal of TryAnswer, for an agent that has a model write the answer.
func (e *Engine) RefuseUnread(ctx context.Context, planID string, partial bool) error {
	var unread plan.Refusal
	err := e.change(ctx, planID, e.caller.agent, func(p *plan.Plan, call plan.Call) error {
		unread = e.answering(planID, "", partial).refuseUnread(p, call)
		return nil
	})
	return cmp.Or(err, worded(unread.Err()))
}

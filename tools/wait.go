package tools

import (
	"context"
	"errors"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/forms"
	"github.com/planstep/planstep/validate"
)

// take claims a step. With wait and nothing to take, it waits for something until the call's patience ends.
func (c *call) take(ctx context.Context, args validate.ExecuteArgs) (engine.Turn, error) {
	turn, err := c.withApproval(ctx, args, c.Engine.Take)
	if !args.Wait || !mayComeLater(turn, err) {
		return turn, err
	}
	if err == nil {
		c.announceHold(ctx, turn.Overview) // the person must know that they are waited for
	}
	for c.Engine.Await(c.cancellable, args.PlanID, args.Agent, args.StepID, c.deadline()) {
		turn, err = c.Engine.Take(ctx, args)
		if args.StepID != "" || !mayComeLater(turn, err) || !c.lostToAnother(ctx, args) {
			break
		}
	}
	return turn, err
}

// lostToAnother reports whether what ended a wait is gone, as when another waiter took the step.
func (c *call) lostToAnother(ctx context.Context, args validate.ExecuteArgs) (idle bool) {
	_ = c.Engine.ViewAs(ctx, args.PlanID, args.Agent, func(p *plan.Plan, call plan.Call) error {
		idle = p.Idle(call, args.StepID) && p.State != plan.StateNeedsReplan
		return nil
	})
	return idle
}

func (c *call) deadline() time.Time { return c.began.Add(c.Engine.Patience) }

func mayComeLater(turn engine.Turn, err error) bool {
	if err == nil {
		return turn.Next == nil
	}
	problems := plan.Problems(err)
	return problems.Has(plan.ApprovalRequired) || problems.Has(plan.PrerequisiteUnmet) || problems.Has(plan.StepHeld)
}

// report applies a report. With wait, one that hands over no step goes on to wait for one.
func (c *call) report(ctx context.Context, args validate.ExecuteArgs) (engine.Turn, error) {
	turn, err := c.withApproval(ctx, args, c.Engine.Report)
	declined := args.TakeNext != nil && !*args.TakeNext || turn.Noted
	if err != nil || !args.Wait || declined || turn.Next != nil || turn.Checking || turn.Replan != nil {
		return turn, err
	}
	next, err := c.take(ctx, validate.ExecuteArgs{PlanID: args.PlanID, Agent: args.Agent, Wait: true})
	if isQuestion(err) {
		return turn, err
	}
	if err != nil {
		// The report was accepted, which a refusal would deny. The plan may have closed since.
		if overview, err := c.Engine.Overview(ctx, args.PlanID); err == nil {
			turn.Overview = overview
		}
		return turn, nil
	}
	turn.Overview, turn.Next, turn.Goal, turn.Constraints = next.Overview, next.Next, next.Goal, next.Constraints
	return turn, nil
}

func isQuestion(err error) bool {
	_, asked := errors.AsType[forms.Question](err)
	return asked
}

package engine

import (
	"context"
	"errors"
	"time"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Turn is the outcome of taking or reporting a step. Next is the step now in hand.
type Turn struct {
	plan.Overview
	plan.Move
	// Goal and Constraints go with a step in hand.
	Goal, Constraints string
	// Checking is true while the report's checks still run. Repeat the report to wait on.
	Checking bool

	// left is how the report left its step.
	left tenure
}

// tenure changes when a step is taken, released or given fresh attempts.
type tenure struct {
	claim, failures int
	leaseUntil      int64
}

func tenureOf(s *plan.Step) tenure {
	return tenure{s.Claim, s.FailureCount, s.LeaseUntil.UnixMilli()}
}

func (t *Turn) sumUp(p *plan.Plan, call plan.Call) {
	t.Overview = p.Overview(call.Now)
	if t.Next != nil {
		charter := p.Charter()
		t.Goal, t.Constraints = charter.Goal, charter.Constraints
	}
}

// Take claims a step for args.Agent: args.StepID, or else the one that is due.
func (e *Engine) Take(ctx context.Context, args validate.ExecuteArgs) (Turn, error) {
	var turn Turn
	err := e.change(ctx, args.PlanID, args.Agent, func(p *plan.Plan, call plan.Call) (err error) {
		turn.Next, err = p.Take(call, args.StepID, args.TakeOver)
		turn.sumUp(p, call)
		return err
	})
	return turn, err
}

// Report applies a report, running the step's checks first if it has any. With
// a check_failed refusal the Turn is filled in too, since that one is recorded.
func (e *Engine) Report(ctx context.Context, args validate.ExecuteArgs) (Turn, error) {
	if err := e.Require(ctx, Executor); err != nil {
		return Turn{}, err
	}
	key := e.Principal(ctx).Tenant + "\x00" + args.PlanID + args.Digest(args.Agent) + args.Dir
	var turn Turn
	job := e.checking.Find(key)
	joined := job != nil
	if !joined {
		var place workspace.Place
		var err error
		if turn, place, err = e.report(ctx, args, nil); err != nil || turn.ChecksDue == nil {
			return turn, err
		}
		dir := place.Dir
		if args.Dir != "" {
			if dir, err = place.Worktree(args.Dir); err != nil {
				return Turn{}, plan.Refuse(plan.InvalidArguments, "dir", "%v", err)
			}
		}
		job = e.checking.Start(ctx, key, func(ctx context.Context) (Turn, error) {
			return e.checkAndReport(ctx, args, turn, place, dir)
		})
	}
	outcome, err := job.Wait(ctx, e.Patience)
	switch {
	case errors.Is(err, jobs.ErrRunning):
		return e.stillChecking(ctx, args.PlanID)
	case joined && (err == nil || e.movedOn(ctx, args, outcome.left)):
		// The outcome may be old. Made again, the report gets the plan as it is now.
		return e.Report(ctx, args)
	}
	return outcome, err
}

// movedOn reports whether a step has been taken or revised since a refusal that
// nobody collected. The same report is then a new attempt, and not a repeat.
func (e *Engine) movedOn(ctx context.Context, args validate.ExecuteArgs, since tenure) bool {
	return e.Meets(ctx, args.PlanID, func(p *plan.Plan) bool { return tenureOf(p.Step(args.StepID)) != since })
}

// Meets tests a plan, which may have moved on while an outcome waited to be collected.
// It is false if the plan cannot be read, since the outcome is then the best that is known.
func (e *Engine) Meets(ctx context.Context, planID string, condition func(*plan.Plan) bool) (met bool) {
	_ = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		met = condition(p)
		return nil
	})
	return met
}

func (e *Engine) report(ctx context.Context, args validate.ExecuteArgs, verdict *plan.Verdict) (turn Turn, place workspace.Place, err error) {
	err = e.change(ctx, args.PlanID, args.Agent, func(p *plan.Plan, call plan.Call) (err error) {
		if s := p.Step(args.StepID); s != nil && args.Output != nil {
			args.Output = validate.UnquoteOutput(p.Spec(s).OutputSchema, args.Output)
		}
		if turn.Move, err = p.Report(call, args.Report, verdict); err != nil {
			return err
		}
		turn.sumUp(p, call)
		place, turn.left = placeOf(p), tenureOf(p.Step(args.StepID))
		if args.Status != plan.Completed || turn.Repeated {
			return nil
		}
		return validate.Output(p.Spec(p.Step(args.StepID)).OutputSchema, args.Output)
	})
	if err != nil {
		return Turn{}, place, err
	}
	if baseline := e.baselines.Find(args.PlanID); baseline != nil {
		baseline.Cancel() // it would now see the work, and might get in the way of the real check
	}
	return turn, place, turn.CheckFailure.Err()
}

// checkAndReport holds no transaction while the checks run. It stops at the
// first that fails.
func (e *Engine) checkAndReport(ctx context.Context, args validate.ExecuteArgs, due Turn, place workspace.Place, dir string) (Turn, error) {
	verdict := &plan.Verdict{Epoch: due.Epoch}
	for _, name := range due.ChecksDue {
		run := e.Checks.Run(ctx, place, dir, name)
		if ctx.Err() != nil {
			return Turn{left: due.left}, ctx.Err() // the server is stopping, which is not the step's failure
		}
		if verdict.Runs = append(verdict.Runs, run); !run.Passed {
			break
		}
	}
	turn, _, err := e.report(ctx, args, verdict)
	if err != nil && turn.CheckFailure == nil {
		turn.left = due.left
	}
	return turn, err
}

func (e *Engine) stillChecking(ctx context.Context, planID string) (Turn, error) {
	overview, err := e.Overview(ctx, planID)
	return Turn{Overview: overview, Checking: true}, err
}

// RecordToolCall is plan.Plan.RecordToolCall, committed.
func (e *Engine) RecordToolCall(ctx context.Context, planID, stepID, agent string, index int, tool plan.ToolCall) (int, error) {
	err := e.change(ctx, planID, agent, func(p *plan.Plan, call plan.Call) (err error) {
		index, err = p.RecordToolCall(call, stepID, index, tool)
		return err
	})
	return index, err
}

// Answer stores a plan's answer and closes it.
func (e *Engine) Answer(ctx context.Context, planID, answer string, partial bool) (overview plan.Overview, repeated bool, err error) {
	err = e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		stored, err := p.Answer(call, answer, partial)
		overview, repeated = p.Overview(call.Now), !stored
		return err
	})
	return overview, repeated, err
}

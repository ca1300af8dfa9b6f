package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// JobKey is the key of a slow call with these arguments. It keeps one tenant from joining another's job.
func (e *Engine) JobKey(ctx context.Context, args ...any) string {
	return fmt.Sprintf("%q %#v", e.Principal(ctx).Tenant, args)
}

// Report applies a report, running the step's checks first if it has any. With
// a check_failed refusal the Turn is filled in too, since that one is recorded.
func (e *Engine) Report(ctx context.Context, args validate.ExecuteArgs) (Turn, error) {
	if err := e.Require(ctx, Executor); err != nil {
		return Turn{}, err
	}
	turn, err := e.checking.Do(ctx, e, jobs.Call[Turn]{
		Key:      e.JobKey(ctx, args.PlanID, args.Digest(args.Agent), args.Dir),
		Patience: e.Patience,
		Begin:    func() (jobs.Task[Turn], error) { return e.beginReport(ctx, args) },
	})
	if errors.Is(err, jobs.ErrRunning) {
		overview, err := e.Overview(ctx, args.PlanID)
		return Turn{Overview: overview, Checking: true}, err
	}
	return turn, err
}

// beginReport commits a report that needs no checks. For one that does, it
// changes nothing and returns the work of running them.
func (e *Engine) beginReport(ctx context.Context, args validate.ExecuteArgs) (jobs.Task[Turn], error) {
	turn, place, err := e.applyReport(ctx, args, nil)
	if err != nil || turn.ChecksDue == nil {
		return jobs.Task[Turn]{Answer: turn}, err
	}
	dir := place.Dir
	if args.Dir != "" {
		if dir, err = place.Worktree(args.Dir); err != nil {
			return jobs.Task[Turn]{}, plan.Refuse(plan.InvalidArguments, "dir", "%v", err)
		}
	}
	return jobs.Task[Turn]{Work: func(ctx context.Context) (Turn, jobs.Stamp, error) {
		runs, err := e.runChecks(ctx, place, dir, turn.ChecksDue)
		if err != nil {
			return Turn{}, turn.Left, err
		}
		return e.finishReport(ctx, args, turn, runs)
	}}, nil
}

// runChecks stops at the first check that fails. It must not be called inside a transaction.
func (e *Engine) runChecks(
	ctx context.Context, place workspace.Place, dir string, names []string,
) (runs []plan.CheckRun, _ error) {
	for _, name := range names {
		run := e.Checks.Run(ctx, place, dir, name)
		if ctx.Err() != nil {
			return nil, ctx.Err() // the server is stopping, which is not the check's failure
		}
		if runs = append(runs, run); !run.Passed {
			break
		}
	}
	return runs, nil
}

// finishReport makes a report again, with the runs of the checks that its first turn asked for.
func (e *Engine) finishReport(
	ctx context.Context, args validate.ExecuteArgs, first Turn, runs []plan.CheckRun,
) (Turn, jobs.Stamp, error) {
	turn, _, err := e.applyReport(ctx, args, &plan.Verdict{Epoch: first.Epoch, Runs: runs})
	switch {
	case err == nil:
		// The plan remembers an accepted report, and can tell a repeat what is to be done by then.
		return turn, jobs.Expired(), nil
	case turn.CheckFailure != nil:
		return turn, turn.Left, err
	}
	return turn, first.Left, err // nothing was stored
}

// applyReport is plan.Plan.Report, committed. It also returns where the plan's checks run.
func (e *Engine) applyReport(
	ctx context.Context, args validate.ExecuteArgs, verdict *plan.Verdict,
) (turn Turn, place workspace.Place, err error) {
	err = e.change(ctx, args.PlanID, args.Agent, func(p *plan.Plan, call plan.Call) (err error) {
		if turn.Move, err = p.Report(call, args.Report, verdict); err != nil {
			return err
		}
		turn.sumUp(p, call)
		turn.Reported = args.StepID
		place, turn.Left = placeOf(p), jobs.StepStamp(p, args.StepID)
		return nil
	})
	if err != nil {
		return Turn{}, place, err
	}
	// A new plan's checks are run once to see whether they pass before any work
	// is done. After a report that run shows nothing, and could disturb the real one.
	if baseline := e.baselines.Find(args.PlanID); baseline != nil {
		baseline.Cancel()
	}
	return turn, place, turn.CheckFailure.Err()
}

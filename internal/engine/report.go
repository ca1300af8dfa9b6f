package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// JobKey is the key of a slow call with these arguments. It keeps one tenant from joining another's job.
func (e *Engine) JobKey(args ...any) string { return fmt.Sprintf("%q %#v", e.caller.Tenant, args) }

// Report applies a report, running the step's checks first if it has any. With
// a check_failed refusal the Turn is filled in too, since that one is recorded.
func (e *Engine) Report(ctx context.Context, args validate.ExecuteArgs) (Turn, error) {
	var turn Turn
	at, moved, err := e.locateOrMove(ctx, args, reporting(args.Report, nil, &turn))
	if err != nil || moved {
		return e.afterReport(args.PlanID, turn, err)
	}
	turn, err = e.checking.Do(ctx, e, jobs.Call[Turn]{
		// The wording is left out, since a model that is told to repeat a report may reword it.
		Key:      e.JobKey(args.PlanID, args.Steps(), args.Status, at.agent, at.dir),
		Patience: e.Patience,
		Begin:    func() (jobs.Task[Turn], error) { return e.beginReport(ctx, at, args.Report) },
	})
	if errors.Is(err, jobs.ErrRunning) {
		overview, err := e.Overview(ctx, args.PlanID)
		return Turn{Overview: overview, Agent: at.agent, Checking: true}, err
	}
	if turn.CheckFailure != nil {
		// If this fails, the next report is only told of the same failure again.
		_ = e.changeAt(ctx, at, nil, func(_ *txn, p *plan.Plan, call plan.Call) error {
			p.MarkHeard(call, args.Report)
			return nil
		})
	}
	return turn, err
}

// beginReport commits a report that needs no checks. For one that does, it
// changes nothing and returns the work of running them.
func (e *Engine) beginReport(ctx context.Context, at site, r plan.Report) (jobs.Task[Turn], error) {
	e.prepare(ctx, &at, r)
	var seen *plan.Sighting
	if !at.checked { // or else the snapshot waits for the checks, which may write files
		seen = e.observe(ctx, at)
	}
	turn, err := e.commitReport(ctx, at, seen, r, nil)
	switch {
	case err != nil || turn.ChecksDue == nil:
		return jobs.Task[Turn]{Answer: turn}, err
	case at.badDir != nil:
		return jobs.Task[Turn]{}, plan.Refuse(plan.InvalidArguments, "dir", "%v", at.badDir)
	}
	return jobs.Task[Turn]{Work: func(ctx context.Context) (Turn, jobs.Stamp, error) {
		return e.checkAndCommit(ctx, at, r, turn)
	}}, nil
}

// checkAndCommit runs the checks that a report's first turn asked for, and makes the report again with their verdict.
func (e *Engine) checkAndCommit(ctx context.Context, at site, r plan.Report, first Turn) (Turn, jobs.Stamp, error) {
	stop := e.keepClaim(ctx, at, r, first)
	e.awaitBaseline(ctx, at.planID)
	verdict, err := e.judgeOf(at.planID).Decide(ctx, gate.Case{
		Place: at.place, Dir: at.dir, Gates: first.ChecksDue, Review: e.reviewOfReport(at.planID, at.dir, r),
	})
	stop()
	if err != nil {
		return Turn{}, first.Left, err
	}
	e.readFile(ctx, &at)                               // it may have been edited while the checks ran
	seen := e.sighting(ctx, at, verdict.Runs[0].Files) // the judge has just taken the snapshot
	turn, err := e.commitReport(ctx, at, seen, r, &plan.Verdict{Epoch: first.Epoch, Runs: verdict.Runs, Unheard: true})
	switch {
	case err == nil:
		// The plan remembers an accepted report, and can tell a repeat what is to be done by then.
		return turn, jobs.Expired(), nil
	case turn.CheckFailure != nil:
		return turn, jobs.Stored(), err
	}
	return turn, first.Left, err // nothing was stored
}

// commitReport is plan.Plan.Report, committed.
func (e *Engine) commitReport(
	ctx context.Context, at site, seen *plan.Sighting, r plan.Report, verdict *plan.Verdict,
) (turn Turn, _ error) {
	err := e.changeAt(ctx, at, seen, reporting(r, verdict, &turn))
	return e.afterReport(at.planID, turn, err)
}

// reporting is the move of a report. It fills in the turn.
func reporting(r plan.Report, verdict *plan.Verdict, turn *Turn) move {
	return func(t *txn, p *plan.Plan, call plan.Call) (err error) {
		if turn.Move, err = p.Report(call, r, verdict); err != nil {
			return err
		}
		turn.sumUp(p, call)
		turn.CheckFailure = turn.CheckFailure.For(advice.Model)
		turn.Reported, turn.Left = r.StepID, jobs.StepStamp(p, r.StepID)
		return t.carryTo(p, call.Worktree)
	}
}

// afterReport makes a refusal of failed checks, now that they have been stored.
func (e *Engine) afterReport(planID string, turn Turn, err error) (Turn, error) {
	if err != nil {
		return Turn{}, err
	}
	e.cancelBaseline(planID)
	return turn, turn.CheckFailure.Err()
}

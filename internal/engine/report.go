package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// JobKey is the key of a slow call with these arguments. It keeps one tenant from joining another's job.
func (e *Engine) JobKey(args ...any) string {
	return fmt.Sprintf("%q %#v", e.Principal().Tenant, args)
}

// Report applies a report, running the step's checks first if it has any. With
// a check_failed refusal the Turn is filled in too, since that one is recorded.
func (e *Engine) Report(ctx context.Context, args validate.ExecuteArgs) (Turn, error) {
	if err := e.Require(Executor); err != nil {
		return Turn{}, err
	}
	from := e.reportedFrom(ctx, args)
	turn, err := e.checking.Do(ctx, e, jobs.Call[Turn]{
		// The wording is left out, since a model that is told to repeat a report may reword it.
		Key: e.JobKey(args.PlanID, args.StepID, args.StepIDs, args.Agent, args.Status,
			cmp.Or(from, args.Dir, e.Place.Dir)),
		Patience: e.Patience,
		Begin:    func() (jobs.Task[Turn], error) { return e.beginReport(ctx, args, from) },
	})
	if errors.Is(err, jobs.ErrRunning) {
		overview, err := e.Overview(ctx, args.PlanID)
		return Turn{Overview: overview, Checking: true}, err
	}
	if turn.CheckFailure != nil {
		// If this fails, the next report is only told of the same failure again.
		_ = e.change(ctx, args.PlanID, args.Agent, func(p *plan.Plan, call plan.Call) error {
			call.Worktree = cmp.Or(from, call.Worktree)
			p.MarkTold(call, args.Report)
			return nil
		})
	}
	return turn, err
}

// reportedFrom returns the worktree that a report's dir names, or "" if it names none.
func (e *Engine) reportedFrom(ctx context.Context, args validate.ExecuteArgs) string {
	if args.Dir == "" {
		return ""
	}
	var place workspace.Place
	// The report is refused for either fault, where that matters.
	_ = e.View(ctx, args.PlanID, func(p *plan.Plan, _ time.Time) error {
		place = placeOf(p)
		return nil
	})
	dir, _ := e.checkDir(e.livingPlace(place), args.Dir)
	return dir
}

// beginReport commits a report that needs no checks. For one that does, it
// changes nothing and returns the work of running them.
func (e *Engine) beginReport(ctx context.Context, args validate.ExecuteArgs, from string) (jobs.Task[Turn], error) {
	e.readFile(ctx, args.PlanID, from, append([]string{args.StepID}, args.StepIDs...))
	turn, place, err := e.applyReport(ctx, args, from, nil)
	if err != nil || turn.ChecksDue == nil {
		return jobs.Task[Turn]{Answer: turn}, err
	}
	place = e.livingPlace(place)
	dir, err := e.checkDir(place, args.Dir)
	if err != nil {
		return jobs.Task[Turn]{}, err
	}
	return jobs.Task[Turn]{Work: func(ctx context.Context) (Turn, jobs.Stamp, error) {
		stop := e.keepClaim(ctx, args, turn)
		if baseline := e.baselines.Find(args.PlanID); baseline != nil {
			_, _ = baseline.Wait(ctx, baselinePatience) // it is cancelled, but may still hold a port
		}
		verdict, err := e.Judge().Decide(ctx, gate.Case{Place: place, Dir: dir, Gates: turn.ChecksDue})
		stop()
		if err != nil {
			return Turn{}, turn.Left, err
		}
		return e.finishReport(ctx, args, dir, turn, verdict.Runs)
	}}, nil
}

// finishReport makes a report again, with the runs of the checks that its first turn asked for.
func (e *Engine) finishReport(
	ctx context.Context, args validate.ExecuteArgs, dir string, first Turn, runs []plan.CheckRun,
) (Turn, jobs.Stamp, error) {
	turn, _, err := e.applyReport(ctx, args, dir, &plan.Verdict{Epoch: first.Epoch, Runs: runs, Untold: true})
	switch {
	case err == nil:
		// The plan remembers an accepted report, and can tell a repeat what is to be done by then.
		return turn, jobs.Expired(), nil
	case turn.CheckFailure != nil:
		return turn, jobs.Stored(), err
	}
	return turn, first.Left, err // nothing was stored
}

// applyReport is plan.Plan.Report, committed. It also returns where the plan's checks run.
func (e *Engine) applyReport(
	ctx context.Context, args validate.ExecuteArgs, from string, verdict *plan.Verdict,
) (turn Turn, place workspace.Place, err error) {
	err = e.writeReport(ctx, func(t *txn, report reporter) error {
		t.from, t.expected = from, e.forecasts.keysFor(args.PlanID, args.StepID)
		return t.change(args.PlanID, args.Agent, func(p *plan.Plan, call plan.Call) (err error) {
			call.Worktree = cmp.Or(from, call.Worktree)
			if turn.Move, err = report(p, call, args.Report, verdict); err != nil {
				return err
			}
			turn.sumUp(p, call)
			e.forecasts.note(p, turn.Next)
			turn.Reported = args.StepID
			place, turn.Left = placeOf(p), jobs.StepStamp(p, args.StepID)
			return t.carryTo(p, call.Worktree)
		})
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

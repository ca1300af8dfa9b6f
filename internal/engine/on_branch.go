package engine

import (
	"context"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// OnBranch returns the engine for a run that sees to the files itself. Its takes and reports
// take no snapshot and read no linked file, and it completes steps with ReportJudged.
func (e Engine) OnBranch() *Engine {
	e.caller.onBranch = true
	return &e
}

// ClosingOn returns the engine that closes a run's plan on a checkout of its branch's tip, and on no other folder.
func (e Engine) ClosingOn(dir string) *Engine {
	e.caller.onBranch, e.caller.tipDir = true, dir
	return &e
}

// Judged is a step's work as a run has found it.
type Judged struct {
	// Runs are those of the step's checks, and may include required ones. If one has failed, so has the report.
	Runs []plan.CheckRun
	// Before and After are revisions in the plan's repository, such as a landed commit's parent and that commit.
	Before, After string
	// Commit is set if the work has landed.
	Commit string
	// Then, if set, makes an edit of the run's own in the transaction that records the report.
	Then func(*plan.Plan, plan.Call)
}

// ReportJudged is Report for one step, with a verdict and a change that the caller vouches for. It runs no
// check and hands over no step. If Runs lacks one of the step's checks, nothing changes, and ChecksDue is set.
func (e *Engine) ReportJudged(ctx context.Context, args validate.ExecuteArgs, judged Judged) (turn Turn, _ error) {
	e, args.TakeNext = e.OnBranch(), new(false)
	at, err := e.locate(ctx, args)
	if err != nil {
		return turn, err
	}
	e.prepare(ctx, &at, args.Report)
	seen := &plan.Sighting{Given: true}
	if judged.Before != "" && judged.After != "" {
		seen.Start = e.snapshotAt(ctx, at.planID, at.dir, judged.Before).Tree
		seen.Snapshot = e.snapshotAt(ctx, at.planID, at.dir, judged.After).Tree
		diff := e.diff(ctx, at.dir, seen.Start, seen.Snapshot)
		e.addOutside(ctx, diff, at, judged)
		seen.Diffs = map[string]*plan.Diff{seen.Start: diff}
	}
	err = e.changeAt(ctx, at, seen, func(t *txn, p *plan.Plan, call plan.Call) error {
		s, err := p.Find(args.StepID)
		if err != nil {
			return err
		}
		err = reporting(args.Report, &plan.Verdict{Epoch: s.Epoch, Runs: judged.Runs}, &turn)(t, p, call)
		if err == nil && judged.Then != nil && turn.ChecksDue == nil {
			judged.Then(p, call)
		}
		if err != nil || judged.Commit == "" || s.Status != plan.Completed || turn.Repeated {
			return err
		}
		return p.Account(call, s.ID, p.LatestAttempt(s).Claim, func(a *plan.Account) { a.Commit = judged.Commit })
	})
	if err != nil {
		return Turn{}, err
	}
	return turn, turn.CheckFailure.Err()
}

// Account is plan.Plan.Account, committed.
func (e *Engine) Account(ctx context.Context, planID, stepID string, claim int, edit func(*plan.Account)) error {
	return e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		return p.Account(call, stepID, claim, edit)
	})
}

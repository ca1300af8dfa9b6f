package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/gate/reviewer"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// This file gives the judge what a reviewer needs: a plan's words, and a change. Nothing in it may be called inside
// a transaction.

// Reviewer starts one for an engine's caller. After an error the work has not been judged, and no attempt counts.
type Reviewer func(context.Context, *Engine, reviewer.Request) (reviewer.Answer, error)

// underReview is some work, and the words that it is judged by.
type underReview struct {
	reviewer.Case
	// stepIDs is nil for a whole plan.
	stepIDs []string
	// tree has the files after the changes. It is empty if they are not known.
	tree    string
	changes []repo.Change
	// dir is set if others may be writing to the files.
	dir string
}

// reviewing returns the judge's way to a reviewer. It gathers the work only when one is asked, after the commands.
func (e *Engine) reviewing(gather func(context.Context) (underReview, error)) gate.Reviewing {
	return func(ctx context.Context, name string, check gate.Command, passed []plan.CheckRun) (plan.CheckRun, error) {
		work, err := gather(ctx)
		if err != nil {
			return plan.CheckRun{}, err
		}
		work.Instructions, work.Passed = check.Instructions, passed
		run, err := e.review(ctx, name, check, work)
		if err == nil && run.Passed && work.dir != "" {
			since := e.workFrom(ctx, work.dir, work.tree, e.snapshotOf(ctx, work.PlanID, work.dir).Tree)
			if paths := since.Paths(); since.Unknown || paths != nil {
				err = worded(plan.Refuse(plan.StaleRevision, "", "Files changed while check %s reviewed them (%s), so "+
					"its approval does not count. No attempt was counted.",
					text.Quote(name), text.Clip(text.List(paths), 300)).Advise(remedy.LeaveFilesAlone{}))
			}
		}
		return run, err
	}
}

// review returns a verdict that the plan has kept, or else buys one.
func (e *Engine) review(ctx context.Context, name string, check gate.Command, work underReview) (plan.CheckRun, error) {
	change, asked := digestOf(work.Subject, work.changes), work.Asked()
	if len(work.changes) == 0 { // the account is then all that the work consists of
		asked.Steps = work.Steps
	}
	if work.tree == "" {
		change = digestOf(work.Subject, work.Steps)
	}
	key := digestOf(name, check.Review, check.Instructions, asked, work.tree, change)
	var run plan.CheckRun
	var kept bool
	err := e.View(ctx, work.PlanID, func(p *plan.Plan, _ time.Time) error {
		run, kept = p.KeptVerdict(work.stepIDs, name, change, key)
		return nil
	})
	if err != nil || kept {
		return run, err
	}
	run = plan.CheckRun{Name: name, Review: true, Change: change, ExitCode: -1}
	if work.tree == "" {
		run.Output = "What the work changed is not known, so it cannot be reviewed. That takes a git repository, " +
			"and the snapshots of the machine on which the work began."
		return run, nil
	}
	began := time.Now()
	answer, err := e.askReviewer(ctx, check, work)
	run.DurationMS, run.Usage, run.Output = time.Since(began).Milliseconds(), answer.Usage, answer.Silence
	if err != nil && ctx.Err() == nil {
		err = unreviewed{name, err}
	}
	if err != nil || answer.Verdict == nil {
		return run, err
	}
	if run.Passed, run.Output, run.ExitCode = answer.Verdict.Approved, answer.Verdict.Feedback, 1; run.Passed {
		run.ExitCode = 0
	}
	return run, e.change(ctx, work.PlanID, "", func(p *plan.Plan, call plan.Call) error {
		p.KeepVerdict(call, key, run)
		return nil
	})
}

// askReviewer asks once more after a silence, which costs less than having the work done again.
func (e *Engine) askReviewer(ctx context.Context, check gate.Command, work underReview) (reviewer.Answer, error) {
	ask := func() (reviewer.Answer, error) {
		folder, err := reviewer.LayOut(ctx, e.snapshots, work.tree, work.changes)
		defer folder.Remove()
		if err != nil {
			return reviewer.Answer{}, fmt.Errorf("the files cannot be copied for it: %w", err)
		}
		request := reviewer.Request{
			By: check.Review, PlanID: work.PlanID, Dir: folder.Dir, Prompt: work.Prompt(folder),
			Timeout: cmp.Or(check.Timeout, gate.DefaultTimeout),
		}
		if work.stepIDs != nil {
			request.StepID = work.stepIDs[0]
		}
		answer, err := e.Reviewer(ctx, e, request)
		if answer.Verdict != nil {
			answer.Verdict.Feedback = folder.InProject(answer.Verdict.Feedback)
		}
		return answer, err
	}
	if e.Reviewer == nil {
		return reviewer.Answer{}, fmt.Errorf("%s cannot be started from here", check.Review)
	}
	first, err := ask()
	if err != nil || first.Verdict != nil || first.TimedOut {
		return first, err
	}
	second, err := ask()
	second.Usage = second.Usage.Plus(first.Usage)
	return second, err
}

// unreviewed is a refusal for an agent, and keeps its cause for a run, which may wait that out.
type unreviewed struct {
	name  string
	cause error
}

func (u unreviewed) Error() string { return u.cause.Error() }

func (u unreviewed) Unwrap() []error {
	return []error{u.cause, plan.Refuse(plan.ModelUnavailable, "", "Check %s got no review, so nothing was stored and "+
		"no attempt counted. Tell the user, and repeat the call when this is mended: %v",
		text.Quote(u.name), u.cause).For(advice.Model)}
}

func digestOf(facts ...any) string { return fmt.Sprintf("%.12x", sha256.Sum256(text.JSON(facts))) }

// reviewOfReport is what the steps of a report have done in a folder, up to now.
func (e *Engine) reviewOfReport(planID, dir string, r plan.Report) gate.Reviewing {
	return e.reviewing(func(ctx context.Context) (underReview, error) {
		now := e.snapshotOf(ctx, planID, dir).Tree
		work := underReview{stepIDs: r.Steps(), dir: dir}
		var spans []plan.Span
		var start string
		err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
			work.Case = reviewer.Case{Subject: reviewer.Step, PlanID: planID, ReviewCase: p.ReviewOfReport(r)}
			spans, work.SharedWith = p.SpansUpTo(r.Steps(), dir, now)
			start = cmp.Or(p.Charter().FirstCommit, "HEAD")
			return nil
		})
		if last := len(spans) - 1; err == nil && spans[last].Before == "" { // the plan has never seen this folder
			spans[last].Before = e.snapshotAt(ctx, planID, dir, start).Tree
		}
		return e.withChanges(ctx, work, dir, spans), err
	})
}

func (e *Engine) withChanges(ctx context.Context, work underReview, dir string, spans []plan.Span) underReview {
	net, known := e.netChanges(ctx, dir, spans)
	work.changes = inPathOrder(net)
	if known && len(spans) > 0 {
		work.tree = spans[len(spans)-1].After
	}
	return work
}

// ReviewBetween is for a run that has a reported step's work as two revisions of the repository of a folder.
func (e *Engine) ReviewBetween(planID, dir string, r plan.Report, before, after string) gate.Reviewing {
	return e.reviewing(func(ctx context.Context) (underReview, error) {
		work := underReview{stepIDs: r.Steps()}
		err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
			work.Case = reviewer.Case{Subject: reviewer.Step, PlanID: planID, ReviewCase: p.ReviewOfReport(r)}
			return nil
		})
		dir := e.holdingAll(ctx, planID, dir, before, after)
		span := plan.Span{
			Before: e.snapshotAt(ctx, planID, dir, before).Tree, After: e.snapshotAt(ctx, planID, dir, after).Tree,
		}
		return e.withChanges(ctx, work, dir, []plan.Span{span}), err
	})
}

// reviewOfWhole is all that a plan has changed. Work in other worktrees is laid over that of the folder.
func (e *Engine) reviewOfWhole(planID, dir string) gate.Reviewing {
	return e.reviewing(func(ctx context.Context) (work underReview, err error) {
		work.tree = e.snapshotOf(ctx, planID, dir).Tree
		err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
			work.Case = reviewer.Case{Subject: reviewer.Whole, PlanID: planID, ReviewCase: p.ReviewOfWhole()}
			return nil
		})
		if err != nil {
			return work, err
		}
		done, err := e.WorkOf(ctx, planID, "")
		if err != nil || done.Folders == nil || work.tree == "" {
			return underReview{Case: work.Case}, err
		}
		net, laid := map[string]repo.Change{}, map[string]repo.Entry{}
		for _, folder := range done.Folders {
			if folder.Unknown {
				return underReview{Case: work.Case}, nil
			}
			for _, change := range folder.Changes {
				if _, twice := net[change.Path]; !twice || folder.Dir == dir {
					net[change.Path], laid[change.Path] = change, change.After
				}
			}
		}
		work.changes = inPathOrder(net)
		if len(done.Folders) == 1 {
			work.dir = dir
			return work, nil
		}
		work.tree, err = e.snapshots.Edit(ctx, planID, work.tree, laid)
		return work, err
	})
}

// ReviewPlan has a plan on which nothing is done yet checked against the files of its folder.
func (e *Engine) ReviewPlan(ctx context.Context, planID, by string) (plan.CheckRun, error) {
	work := underReview{}
	var dir string
	err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		work.Case, dir = reviewer.Case{Subject: reviewer.Plan, PlanID: planID, ReviewCase: p.ReviewOfWhole()}, p.Dir
		return nil
	})
	if err != nil {
		return plan.CheckRun{}, err
	}
	work.tree = e.snapshotOf(ctx, planID, dir).Tree
	return e.review(ctx, "plan review", gate.Command{Review: by}, work)
}

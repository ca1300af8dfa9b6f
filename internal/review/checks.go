package review

import (
	"context"
	"os"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

func failed(run plan.CheckRun) bool { return !run.Passed }

func outcomeOf(run plan.CheckRun) Outcome {
	if run.Passed {
		return Passed
	}
	return Failed
}

func named(runs []plan.CheckRun, name string) []plan.CheckRun {
	return slices.DeleteFunc(slices.Clone(runs), func(run plan.CheckRun) bool { return run.Name != name })
}

func reviewOf(run plan.CheckRun) *Review {
	review := &Review{Overruled: run.Overruled, Text: "reviewer gave no verdict", Feedback: secret.MaskKnown(run.Output)}
	switch {
	case run.Overruled:
		review.Text = "reviewer overruled"
	case run.Passed:
		review.Approved, review.Text = true, "reviewer approved"
	case run.Refused():
		review.Text = "reviewer refused"
	}
	return review
}

// readRuns notes the required checks, and the runs that may speak for the work as it stands.
func (r *reading) readRuns(p *plan.Plan) {
	rules, err := r.engine.RulesOf(p)
	if err != nil {
		r.object(Unknown, "the project's rules cannot be read")
	}
	var runs []plan.CheckRun
	for _, latest := range p.LatestRuns() {
		if latest.StepID == "" {
			runs = append(runs, named(p.ClosingRuns(), latest.Run.Name)...)
		} else if r.Branch == "" || latest.Run.Passed { // a commit that failed never reached the branch
			runs = append(runs, latest.Run)
		}
	}
	if r.Branch != "" { // an earlier run may be the one that was made on the tip
		runs = append(runs, p.ClosingRuns()...)
		for _, s := range p.Steps {
			if s.Status == plan.Completed {
				runs = append(runs, slices.DeleteFunc(slices.Clone(p.Work(s).CheckRuns), failed)...)
			}
		}
	}
	r.runs = map[string][]plan.CheckRun{}
	for _, run := range runs {
		r.runs[run.Name] = append(r.runs[run.Name], run)
	}
	place := workspace.Place{Workspace: p.Workspace, Dir: r.home()}
	names, reviews := r.engine.Checks.SplitReviews(place, rules.Required())
	for _, name := range reviews {
		if !p.Checklist { // which is never reviewed
			names, r.runs[name] = append(names, name), named(p.ClosingRuns(), name) // a step's review is not the whole's
		}
		if at := slices.IndexFunc(r.runs[name], failed); at >= 0 && p.Overruled("") { // and closing is yet to be tried
			r.runs[name][at].Passed, r.runs[name][at].Overruled = true, true
		}
	}
	for _, name := range names {
		r.Required = append(r.Required, Check{Name: name, Outcome: NotRun})
	}
}

// judgeChecks says of each required check whether it passed on the very files that would be merged.
func (r *reading) judgeChecks(ctx context.Context) {
	looked := map[[2]string]Outcome{}
	for i, check := range r.Required {
		runs := r.runs[check.Name]
		if r.Branch != "" && len(runs) > 0 {
			onTip := slices.IndexFunc(runs, func(run plan.CheckRun) bool { return run.Commit == r.Tip })
			runs = runs[max(onTip, 0):][:1]
		}
		for _, run := range runs {
			outcome, on := Failed, [2]string{run.Dir, run.Commit + run.Files}
			if run.Passed && looked[on] == "" {
				looked[on] = r.standingOfPass(ctx, run)
			}
			if run.Passed {
				outcome = looked[on]
			}
			if run.Review {
				r.Required[i].Review = reviewOf(run)
			}
			if was := r.Required[i].Outcome; was != Failed && (was == NotRun || outcome != Passed) {
				r.Required[i].Outcome = outcome
			}
		}
	}
}

func (r *reading) standingOfPass(ctx context.Context, run plan.CheckRun) Outcome {
	var since engine.FolderWork
	switch {
	case !r.inRepository || r.Branch != "" && run.Commit == r.Tip:
		return Passed
	case r.Branch != "":
		since = r.engine.WorkBetween(ctx, r.PlanID, r.home(), run.Commit, r.Tip)
	case isFolder(run.Dir):
		since = r.engine.WorkSince(ctx, r.PlanID, run.Dir, run.Files)
	default: // a worktree that has been removed, whose work should now be here
		since = r.engine.WorkSince(ctx, r.PlanID, r.home(), run.Files)
	}
	if since.Unknown {
		r.object(Unknown, unseenFiles)
	} else if len(since.Changes) > 0 {
		return Outdated
	}
	return Passed
}

// objectToChecks says nothing of those that closing has yet to run.
func (r *reading) objectToChecks() {
	with := func(outcome Outcome) (names []string) {
		for _, check := range r.Required {
			if check.Outcome == outcome {
				names = append(names, check.Name)
			}
		}
		return names
	}
	if names := with(Failed); names != nil {
		r.object(CheckFailed, "the required check %s failed", text.List(names))
	}
	if !r.State.Closed() || r.State == plan.StateAbandoned {
		return
	}
	if names := with(NotRun); names != nil {
		r.object(Unchecked, "the required check %s has not run", text.List(names))
	}
	if names := with(Outdated); names != nil && r.Branch != "" {
		r.object(Unchecked, "the branch has changed since the required check %s passed", text.List(names))
	} else if names != nil {
		r.object(Unchecked, "files have changed since the required check %s passed", text.List(names))
	}
}

// home is the plan's own folder, or its repository's if that was a worktree which is gone.
func (r *reading) home() string {
	if isFolder(r.header.Dir) {
		return r.header.Dir
	}
	return r.header.Workspace
}

func isFolder(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir()
}

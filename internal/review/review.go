package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// reading is a Summary while it is made.
type reading struct {
	*Summary
	engine *engine.Engine

	header plan.Header
	branch plan.Branch
	run    plan.Run
	live   bool
	// workedIn are the folders of the completed steps.
	workedIn     []string
	inRepository bool
	// runs has an entry for each required check, with its runs. The latest come first.
	runs  map[string][]plan.CheckRun
	merge merging
	// commits are those of the branch.
	commits []repo.Logged
}

// Of sums up a plan's work as it stands. It starts git, and changes no checkout and no ref.
func Of(ctx context.Context, e *engine.Engine, planID string) (*Summary, error) {
	r := &reading{engine: e, Summary: &Summary{
		Obstacles: []Obstacle{}, Needs: []Need{}, Required: []Check{}, Steps: []Step{}, Files: []File{},
		Flagged: []File{}, Commands: []Command{},
	}}
	if err := e.ViewWhole(ctx, planID, r.readPlan); err != nil {
		return nil, err
	}
	found, err := e.Findings(ctx, planID)
	if err != nil {
		return nil, err
	}
	r.readFindings(found)
	r.lookAtMerge(ctx)
	if err := r.readFiles(ctx); err != nil {
		return nil, err
	}
	r.judgeChecks(ctx)
	r.conclude()
	return r.Summary, ctx.Err()
}

func (r *reading) readPlan(p *plan.Plan, now time.Time) error {
	charter := p.Charter()
	r.header, r.branch, r.run, r.workedIn = p.Header, p.Branch(), p.Run(), p.CompletedIn()
	r.live = r.run.Live(now) && !p.State.Closed()
	r.inRepository = p.Folders() != nil || charter.FirstCommit != "" || r.branch.Tip != ""
	r.PlanID, r.State, r.Progress = p.ID, p.State, plan.ProgressText(p.Done, p.Total, p.Skipped)
	r.Goal, r.Answer = secret.MaskKnown(charter.Goal), secret.MaskKnown(charter.Answer)
	r.Usage = usageOf(r.run.Spent)
	if r.branch.Tip != "" {
		r.Branch, r.Base, r.Tip = r.branch.Name, r.branch.Base, r.branch.Tip
	}
	r.folders = slices.Concat(p.Worktrees(), []string{p.Workspace, filepath.Join(r.engine.RunDir, p.ID, anyFolder)})
	for _, s := range p.Steps {
		r.Steps = append(r.Steps, stepOf(p, s))
	}
	for _, need := range p.Needs(now) {
		need.Text = secret.MaskKnown(need.Text)
		r.Needs = append(r.Needs, Need{need, r.settling(need)})
	}
	r.readRuns(p)
	return nil
}

// readFindings leaves out that files have changed since a check, which Required says more exactly.
func (r *reading) readFindings(found plan.Findings) {
	r.Findings = plan.Findings{}
	for _, f := range found {
		if f.Text = secret.MaskKnown(f.Text); f.Kind != plan.FindingChangedSince {
			r.Findings = append(r.Findings, f)
		}
	}
}

func (r *reading) settling(need plan.Need) string {
	switch {
	case need.Kind == plan.NeedAnswer:
		return advice.AnswerCommand(r.PlanID, need.StepID)
	case need.Kind != plan.NeedUnblock:
		return advice.Command("approve", r.PlanID, need.StepID)
	case r.run.ID != "":
		return r.resuming() + " --retry=" + text.ShellWord(need.StepID)
	}
	return advice.Command("step reopen", r.PlanID, need.StepID)
}

func (r *reading) resuming() string { return ResumeCommand(r.PlanID, r.run.RunBy) }

// ResumeCommand goes on with a run as it was worked. The plan keeps no other flag.
func ResumeCommand(planID string, by plan.RunBy) string {
	line := advice.Resume(planID, nil)
	if by.Host != "" {
		line += " --host " + text.ShellWord(by.Host)
	}
	if by.Review != "" {
		line += " --review " + text.ShellWord(by.Review)
	}
	if by.InPlace {
		line += " --in-place"
	}
	return line
}

func stepOf(p *plan.Plan, s *plan.Step) Step {
	work := p.Work(s)
	step := Step{
		ID: s.ID, Parent: s.Parent, Title: secret.MaskKnown(p.Spec(s).Title), Status: s.Status,
		Result: secret.MaskKnown(work.Result), Commit: p.LandedIn(s), Files: []File{}, Checks: []Check{},
	}
	var took time.Duration
	for _, attempt := range p.Attempts(s) {
		step.Attempts, step.Usage = step.Attempts+1, step.Usage.Plus(attempt.Usage)
		if !attempt.Began.IsZero() && attempt.Ended.After(attempt.Began) {
			took += attempt.Ended.Sub(attempt.Began)
		}
	}
	step.Seconds = int(took.Round(time.Second).Seconds())
	step.Unlanded = p.RunStep(s.ID).Work.Commit != "" && work.Attempt.Commit == ""
	runs := work.CheckRuns
	if s.Status != plan.Completed && len(work.Failures) > 0 {
		failure := work.Failures[len(work.Failures)-1]
		if runs = failure.CheckRuns; !slices.ContainsFunc(runs, failed) {
			step.Problem = secret.MaskKnown(failure.Result)
		}
	}
	if s.Status == plan.Skipped {
		step.Result = secret.MaskKnown(work.Explanation)
	}
	for _, run := range runs {
		if !run.Review {
			step.Checks = append(step.Checks, Check{Name: run.Name, Outcome: outcomeOf(run)})
		} else if step.Review == nil || step.Review.Approved { // of several reviewers, one that objects
			step.Review = reviewOf(run)
		}
	}
	return step
}

func usageOf(spent plan.Spending) Usage {
	total := spent.Total()
	usage := Usage{
		Starts: total.Starts, InputTokens: total.InputTokens, OutputTokens: total.OutputTokens, CostUSD: total.CostUSD,
		Unknown: total.Unknown,
	}
	if total.Starts > 0 {
		usage.Text = DescribeTally(total)
	}
	if reviews := spent["review"]; reviews.Starts > 0 {
		usage.Text += " (reviews: " + DescribeTally(reviews) + ")"
	}
	return usage
}

// DescribeTally never shows what is unknown as zero.
func DescribeTally(t plan.Tally) string {
	parts := []string{text.Count(t.Starts, "start")}
	if tokens := t.Tokens(); tokens != nil {
		parts = append(parts, fmt.Sprintf("%d tokens", *tokens))
	}
	if t.CostUSD == nil && t.Starts > 0 {
		parts = append(parts, "cost unknown")
	} else if t.CostUSD != nil {
		parts = append(parts, fmt.Sprintf("$%.2f", *t.CostUSD))
		if t.Unknown > 0 {
			parts = append(parts, fmt.Sprintf("and %d whose cost is unknown", t.Unknown))
		}
	}
	return strings.Join(parts, ", ")
}

package branch

import (
	"context"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/plan"
)

// ownReview names the review of a step that has none among its checks. No check can have a name with a space.
const ownReview = "step review"

// review has the step's work judged before it joins the queue, so that no other step waits for a model.
func (s *step) review(ctx context.Context) (gate.Verdict, error) {
	judge := s.engine.Judge()
	judge.NoteFiles = nil
	_, names := judge.Catalog.SplitReviews(s.place, s.job.Brief.Checks)
	if names == nil && s.Reviewer != "" {
		judge.Catalog.Commands, names = map[string]gate.Command{ownReview: {Review: s.Reviewer}}, []string{ownReview}
	}
	if names == nil {
		return gate.Verdict{}, nil
	}
	s.job.Enter(plan.PhaseReviewing)
	report := *s.work.Report
	report.StepID = s.id
	return judge.Decide(ctx, gate.Case{
		Place: s.place, Gates: names,
		Review: s.engine.ReviewBetween(s.planID, s.place.Dir, report, s.work.Base, s.latest()),
	})
}

// refuse sends the work back, and keeps its report in case a person overrules the review.
func (s *step) refuse(ctx context.Context, reviews []plan.CheckRun) (run.Outcome, error) {
	s.Progress.Tell("step %s: from its review: %s", s.id, reviews[len(reviews)-1].Output)
	judged := engine.Judged{Runs: reviews, Before: s.work.Base, After: s.latest()}
	return s.record(ctx, *s.work.Report, judged, func(p *plan.Plan, call plan.Call) {
		p.EditRunStep(call, s.id).Work.ReportFor = s.refusedFingerprint()
	})
}

// refusedFingerprint is that of refused work, which counts as complete again only if it is overruled.
func (s *step) refusedFingerprint() string { return "refused " + s.fingerprintAfter(0) }

// commandsOf leaves out reviewers, which judge a step's work or the whole plan, and never a commit.
func (w *Worker) commandsOf(checks []string) []string {
	commands, _ := w.engine.Checks.SplitReviews(w.place, checks)
	return commands
}

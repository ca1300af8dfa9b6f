package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
)

// This file keeps reviewers' verdicts, so that none is bought twice, and lets a person overrule a refusal.

var (
	// verdicts are found by a digest of all that they rest on.
	verdicts = recordKind[CheckRun]{name: "review"}
	// overruled has the latest refusals that a person has set aside, for a step or with no id for closing.
	overruled = recordKind[[]CheckRun]{name: "overruled"}
)

// Refused reports whether the run is a reviewer's no. A review with no verdict fails too, but is no refusal.
func (r CheckRun) Refused() bool { return r.Review && !r.Passed && r.ExitCode > 0 }

// Outcome words a run, to follow its check's name.
func (r CheckRun) Outcome() string {
	switch {
	case !r.Review && r.Passed:
		return "passed"
	case !r.Review:
		return fmt.Sprintf("failed with exit code %d", r.ExitCode)
	case r.Overruled:
		return "was overruled by a person"
	case r.Passed:
		return "passed: its reviewer approved"
	case r.Refused():
		return "failed: its reviewer refused the work"
	}
	return "failed: its reviewer gave no verdict"
}

// KeptVerdict returns the outcome of a review that need not be held: a person has passed this change for one of
// the steps, or the reviewer has judged the same case.
func (p *Plan) KeptVerdict(stepIDs []string, name, change, key string) (_ CheckRun, kept bool) {
	if stepIDs == nil {
		stepIDs = []string{""}
	}
	for _, id := range stepIDs {
		for _, run := range overruled.read(p, id) {
			if run.Name == name && run.Change == change {
				return run, true
			}
		}
	}
	run := verdicts.read(p, key)
	return run, run.Review
}

// KeepVerdict stores one. Whoever is given it again pays nothing.
func (p *Plan) KeepVerdict(call Call, key string, run CheckRun) {
	run.Usage, run.DurationMS = Usage{}, 0
	*verdicts.edit(p, call, key) = run
}

func (p *Plan) overruledFeedback(stepID string) (feedback []string) {
	for _, run := range overruled.read(p, stepID) {
		if run.Output != "" {
			feedback = append(feedback, run.Output)
		}
	}
	return feedback
}

// lastReview returns the review that a step, or with no id closing, has last failed on, if nothing has failed since.
func (p *Plan) lastReview(stepID string) (run CheckRun, failed bool) {
	runs := p.ruling().Runs
	if s := p.byID[stepID]; s != nil {
		if s.finished() || s.FailureCount == 0 && len(overruled.read(p, stepID)) == 0 {
			return run, false
		}
		runs = p.Work(s).lastFailure().CheckRuns
	} else if p.State != StateReadyToAggregate {
		return run, false
	}
	at := slices.IndexFunc(runs, func(r CheckRun) bool { return r.Review && !r.Passed && r.Change != "" })
	if at < 0 || p.State.Closed() {
		return run, false
	}
	return runs[at], true
}

// Overruled reports whether a person has passed the work that a step, or with no id closing, last failed with.
func (p *Plan) Overruled(stepID string) bool {
	run, failed := p.lastReview(stepID)
	return failed && slices.ContainsFunc(overruled.read(p, stepID), func(r CheckRun) bool {
		return r.Name == run.Name && r.Change == run.Change
	})
}

// CanOverrule reports whether a review stands in the way of a step, or with no id of closing.
func (p *Plan) CanOverrule(stepID string) bool {
	_, failed := p.lastReview(stepID)
	return failed && !p.Overruled(stepID)
}

func (p *Plan) reviewHold(stepID string) *Hold {
	run, _ := p.lastReview(stepID)
	charter, what := p.Charter(), "the plan's whole change"
	if s := p.byID[stepID]; s != nil {
		what = "the work of step " + text.Quote(s.ID) + " (" + text.Clip(p.Spec(s).Title, 200) + ")"
	}
	hold := &Hold{
		PlanID: p.ID, Kind: HoldOnReview, StepID: stepID, Goal: charter.Goal, Constraints: charter.Constraints,
		Steps: []HeldStep{}, Exhibits: []Exhibit{{
			Title: "Approving overrules this review of " + what + ". Its other checks must still pass",
			Text:  strings.TrimSpace("Check " + text.Quote(run.Name) + " " + run.Outcome() + ".\n" + run.Output),
		}},
	}
	hold.Token = digest(hold, run.Change)
	return hold
}

// decideReview overrules a review, or upholds it. Either way the agents hear the person's reason.
func (p *Plan) decideReview(call Call, d Decision, stepID string) {
	const mostKept = 5
	s := p.byID[stepID]
	if !d.Approve {
		p.record(call, EventNoted, s, d.Reason)
		p.tell(call, p.Events, noteMessage, stepID, strings.TrimSpace("The review stands. "+d.Reason))
		return
	}
	run, _ := p.lastReview(stepID)
	p.record(call, EventOverruled, s, d.Reason)
	p.tell(call, p.Events, approvalMessage, stepID, strings.TrimSpace(
		"The review is overruled for the files as it saw them, so report or close again with those. "+d.Reason))
	if !run.Refused() {
		run.Output = ""
	}
	passed := overruled.edit(p, call, stepID)
	*passed = lists.AppendLatest(*passed, CheckRun{
		Name: run.Name, Passed: true, Review: true, Overruled: true, Change: run.Change, Output: run.Output,
	}, mostKept)
	if s != nil {
		if s.FailureCount = 0; s.Status == Blocked && !s.Denied() {
			s.endClaim(Pending)
		}
	}
	p.settle()
}

// verifies reports whether runs that have all passed include one of a step's own checks, or any command.
func verifies(runs []CheckRun, checks []string) bool {
	return slices.ContainsFunc(runs, func(r CheckRun) bool {
		return !r.Review || !r.Overruled && slices.Contains(checks, r.Name)
	})
}

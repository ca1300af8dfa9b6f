package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// StepRun is a run of a check, and the step that it was for. A run at closing has no step.
type StepRun struct {
	StepID string
	Run    CheckRun
}

// LatestRuns returns the latest run of each check that has had one here, for a step or at closing.
func (p *Plan) LatestRuns() (latest []StepRun) {
	position, when := map[string]int{}, map[string]int{}
	consider := func(stepID string, runs []CheckRun, at int) {
		for _, run := range runs {
			if i, seen := position[run.Name]; !seen {
				position[run.Name], when[run.Name] = len(latest), at
				latest = append(latest, StepRun{stepID, run})
			} else if at >= when[run.Name] {
				latest[i], when[run.Name] = StepRun{stepID, run}, at
			}
		}
	}
	for _, s := range p.Steps {
		if !s.has(checked) {
			continue
		}
		if work := p.Work(s); s.Status != Completed && len(work.Failures) > 0 {
			consider(s.ID, work.lastFailure().CheckRuns, work.FinishedAt)
		} else if work.Verified {
			consider(s.ID, work.CheckRuns, work.FinishedAt)
		}
	}
	consider("", p.ruling().Runs, p.ruling().RunsAt)
	return latest
}

// ClosingRuns returns the runs of the required checks at the last try to close, in every folder.
func (p *Plan) ClosingRuns() []CheckRun { return p.ruling().Runs }

// ClosedVerified reports whether the plan was completed under required checks, and they passed.
func (p *Plan) ClosedVerified() bool {
	runs := p.ClosingRuns()
	failed := func(run CheckRun) bool { return !run.Passed }
	return p.State == StateCompleted && verifies(runs, nil) && !slices.ContainsFunc(runs, failed)
}

// checkFindings say where a pass shows less than it seems to.
func (p *Plan) checkFindings() (found Findings) {
	for _, s := range p.Steps {
		if s.Status != Completed || !s.has(checked) {
			continue
		}
		work := p.Work(s)
		for _, run := range work.CheckRuns {
			if work.Verified && run.retries(work.lastFailure().CheckRuns) {
				found = append(found, s.finding(FindingSecondTry, false,
					"passed its check %s only on a second try, with the same files.", text.Quote(run.Name))...)
			}
		}
	}
	for _, run := range p.ruling().Runs {
		if run.Passed && run.SecondTry {
			found = append(found, Finding{Kind: FindingSecondTry, Text: fmt.Sprintf(
				"The required check %s passed only on a second try, with the same files.", text.Quote(run.Name))})
		}
	}
	return append(found, p.Charter().PassedAtStartFindings()...)
}

// PassedAtStartFindings name the checks that passed before any work was done.
func (c Charter) PassedAtStartFindings() (found Findings) {
	for _, name := range c.PassedAtStart {
		found = append(found, Finding{Kind: FindingPassedAtStart, Text: fmt.Sprintf(
			"Check %s already passed before any work was done, so passing it does not show that a step did anything.",
			text.Quote(name))})
	}
	return found
}

// retries reports whether a run follows a failure of its check on the same files.
func (r CheckRun) retries(before []CheckRun) bool {
	return r.SecondTry || !r.Review && r.Files != "" && slices.ContainsFunc(before, func(b CheckRun) bool {
		return !b.Passed && b.Name == r.Name && b.Dir == r.Dir && b.Commit == r.Commit && b.Files == r.Files
	})
}

// withoutDigests keeps the runs in a file from sending anyone to look at the folders that they name.
func withoutDigests(failures []Failure) []Failure {
	failures = slices.Clone(failures)
	for i := range failures {
		failures[i].CheckRuns = slices.Clone(failures[i].CheckRuns)
		for j := range failures[i].CheckRuns {
			failures[i].CheckRuns[j].Files = ""
		}
	}
	return failures
}

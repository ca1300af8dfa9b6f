package plan

import "slices"

// StepRun is a run of a check, and the step that it was for.
type StepRun struct {
	StepID string
	Run    CheckRun
}

// LatestRuns returns a run of each check that has had one here: the failure of a step that
// is not completed, unless a step has passed it since, or else its latest pass.
func (p *Plan) LatestRuns() (latest []StepRun) {
	position, when := map[string]int{}, map[string]int{}
	for _, s := range p.Steps {
		if !s.has(checked) {
			continue
		}
		work := p.Work(s)
		runs, at := work.CheckRuns, work.FinishedAt
		if s.Status != Completed && len(work.Failures) > 0 {
			runs = work.Failures[len(work.Failures)-1].CheckRuns
		} else if !work.Verified {
			continue
		}
		for _, run := range runs {
			if i, seen := position[run.Name]; !seen {
				position[run.Name], when[run.Name] = len(latest), at
				latest = append(latest, StepRun{s.ID, run})
			} else if at >= when[run.Name] {
				latest[i], when[run.Name] = StepRun{s.ID, run}, at
			}
		}
	}
	return latest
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

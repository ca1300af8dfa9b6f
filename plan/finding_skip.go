package plan

import (
	"slices"
	"sync"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file keeps a skip from standing in for a gate, or for work that a person asked for.

// noteSkip keeps what skipFindings needs to know of a skip that has just been recorded.
func (r *revision) noteSkip(s *Step) {
	s.set(excused, r.call.By == ByPerson)
	s.set(skipAccepted, false)
	s.set(skippedInFile, r.call.FromFile)
	work := r.editWork(s)
	work.SkippedAt, work.ImportedSkip = r.Events, ""
}

// skipFindings has nothing for a person's own skip.
func (p *Plan) skipFindings(s *Step, passes func() map[string]int) Findings {
	switch why := p.whySkipCounts(s, passes); {
	case s.has(skipAccepted):
		return s.finding(FindingSkipped, false, "was skipped, and a person accepted that.")
	case s.has(excused):
		return nil
	case why != "" && s.has(skippedInFile):
		return s.finding(FindingEditedInFile, true,
			"was edited in the file: %s was dropped or marked skipped, though %s.", excerpt(p.Spec(s).Title), why)
	case why != "":
		return s.finding(FindingSkipped, true, "was skipped, though %s.", why)
	case p.Gates(s) != nil:
		return s.finding(FindingSkipped, false, "had gates, and was skipped without passing them.")
	}
	return s.finding(FindingSkipped, false, "was skipped.")
}

// whySkipCounts ends a sentence that begins "It was skipped, though". It is empty for a skip that does not count.
func (p *Plan) whySkipCounts(s *Step, passes func() map[string]int) string {
	if !s.skipped() || s.has(excused) {
		return ""
	}
	work := p.Work(s)
	_, lostCheck := work.cause(causeLostCheck)
	switch {
	case work.ImportedSkip != "":
		return work.ImportedSkip
	case p.denial(s) != "":
		return "a person had denied it"
	case s.has(agreed):
		return "a person had approved the plan with it"
	case p.Approval && !p.Approved:
		return "no person has approved the plan"
	case s.has(persons) && !p.dispensable(s):
		return "a person had asked for it"
	case lostCheck && !s.has(approved):
		return "no person had approved the removal of its check"
	}
	owed := slices.DeleteFunc(slices.Clone(p.Spec(s).Checks), func(check string) bool {
		at, passed := passes()[check]
		return passed && at >= work.SkippedAt
	})
	if len(owed) == 0 {
		return ""
	}
	return "no completed step has since passed " + text.List(owed)
}

// dispensable reports whether a step's file says that the plan can do without it, or without a step that it is part of.
func (p *Plan) dispensable(s *Step) bool {
	aside := func(s *Step) bool { return p.Spec(s).Aside != "" }
	return aside(s) || s.ancestor(aside) != nil
}

// lastPassesOnce returns a function that says, for each check that a completed step
// passed, where in the history one last did. It reads those steps when it is first called.
func (p *Plan) lastPassesOnce() func() map[string]int {
	return sync.OnceValue(func() map[string]int {
		passed := map[string]int{}
		for _, s := range p.Steps {
			if s.Status != Completed || !s.has(checked) {
				continue
			}
			work := p.Work(s)
			for _, run := range work.CheckRuns {
				if run.Passed && !run.Review { // a reviewer has judged that step, and no other
					passed[run.Name] = max(passed[run.Name], work.FinishedAt)
				}
			}
		}
		return passed
	})
}

// WhySkipsCount returns a function that says why a step's skip counts against the plan, or "" if it does not.
func (p *Plan) WhySkipsCount() func(*Step) string {
	passes := p.lastPassesOnce()
	return func(s *Step) string { return p.whySkipCounts(s, passes) }
}

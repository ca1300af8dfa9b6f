package tools

import (
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// findingWarnings word a plan's findings for an agent: what makes the plan partial, or will, and then the rest.
func findingWarnings(planID string, state plan.State, found plan.Findings) (warnings []string) {
	const mostCounting, mostListed = 10, 3
	if state == plan.StateAbandoned {
		return nil
	}
	lead := "The plan will close as partial: "
	if state.Closed() {
		lead = "The plan is partial: "
	}
	var counting, standing plan.Findings
	for _, f := range found.Counting() {
		switch {
		case f.Kind == plan.FindingUnfinished: // the reply lists those steps
		case f.Kind == plan.FindingProtectedFiles || f.Kind == plan.FindingCheckFailed && !state.Closed():
			standing = append(standing, f) // the plan does not close at all
		default:
			counting = append(counting, f)
		}
	}
	warnings = standing.Texts(mostCounting)
	for _, words := range counting.Texts(mostCounting) {
		warnings = append(warnings, lead+words)
	}
	if counting.Acceptable() != nil {
		warnings = append(warnings, advice.MendFindings(planID))
	}
	return append(warnings, found.Listed().Texts(mostListed)...)
}

// whereChecked says on what a step's checks passed.
func whereChecked(work plan.Work) string {
	if !work.Verified || len(work.CheckRuns) == 0 {
		return ""
	}
	return work.CheckRuns[0].Where()
}

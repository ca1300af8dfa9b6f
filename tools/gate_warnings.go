package tools

import (
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// gateWarnings tell where a gate shows less than it seems to.
func gateWarnings(p *plan.Plan, checks []engine.CheckStanding) []string {
	warnings := engine.PassedAtStartWarnings(p.Charter().PassedAtStart)
	if skipped := engine.SkippedGatesWarning(p); skipped != "" {
		warnings = append(warnings, skipped)
	}
	warnings = append(warnings, shortfallWarnings(p)...)
	for _, standing := range checks {
		if standing.Outdated() {
			warnings = append(warnings, standing.String())
		}
	}
	return warnings
}

// shortfallWarnings say what makes a plan partial, or will. Unfinished steps speak for themselves.
func shortfallWarnings(p *plan.Plan) (warnings []string) {
	reasons := p.Shortfall()
	if p.Done < p.Total {
		reasons = reasons[1:]
	}
	for _, reason := range reasons {
		if p.State == plan.StatePartial {
			warnings = append(warnings, "The plan is partial: "+reason)
		} else if !p.State.Closed() {
			warnings = append(warnings, "The plan will close as partial: "+reason)
		}
	}
	if warnings != nil && p.Dodges() != nil {
		warnings = append(warnings, advice.MendDodges(p.ID))
	}
	return warnings
}

// whereChecked says on what a step's checks passed.
func whereChecked(work plan.Work) string {
	if !work.Verified || len(work.CheckRuns) == 0 {
		return ""
	}
	return work.CheckRuns[0].Where()
}

package engine

import (
	"fmt"

	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// admit is the one door by which a plan's steps reach the store, whether it was
// made, revised, sent as a checklist or imported. It adds to the problems found
// in applying the call, so that the caller hears of them all at once.
func (e *Engine) admit(p *plan.Plan, applying error, checks []namedChecks) error {
	rules := plan.Rules{MaxSteps: e.MaxSteps, MaxTotalSteps: e.MaxTotalSteps}
	problems := append(plan.Problems(applying), plan.Problems(p.Admit(rules))...)
	for _, named := range checks {
		problems = append(problems, e.vetChecks(placeOf(p), named)...)
	}
	return problems.Err()
}

// namedChecks are checks that a call names, and where it does. Checks that a
// plan already has, or that a file brings, may be defined later and are not vetted.
type namedChecks struct {
	where string
	names []string
}

func checksOfDraft(draft plan.Draft) (checks []namedChecks) {
	for i, s := range draft.Steps {
		if s.Checks != nil {
			checks = append(checks, namedChecks{fmt.Sprintf("steps[%d].checks", i), s.Checks})
		}
	}
	return checks
}

func checksOfUpdate(update plan.Update) (checks []namedChecks) {
	for i, change := range update.Changes {
		if change.Checks != nil {
			checks = append(checks, namedChecks{fmt.Sprintf("changes[%d].checks", i), change.Checks})
		}
	}
	return checks
}

func (e *Engine) vetChecks(place workspace.Place, checks namedChecks) plan.Refusal {
	var problems plan.Refusal
	for _, name := range checks.names {
		if err := e.Checks.Usable(place, name); err != nil {
			problems.Add(plan.UnknownCheck, checks.where, "%v", err)
		}
	}
	return problems
}

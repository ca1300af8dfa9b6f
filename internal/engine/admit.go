package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// admit is the one door by which a plan's steps reach the store, whether it was
// made, revised, sent as a checklist or imported. It adds to the problems found
// in applying the call and in its checks, so that the caller hears of them all at once.
func (e *Engine) admit(p *plan.Plan, applying error, ofChecks plan.Refusal) error {
	rules := plan.Rules{MaxSteps: e.MaxSteps, MaxTotalSteps: e.MaxTotalSteps}
	return slices.Concat(plan.Problems(applying), plan.Problems(p.Admit(rules)), ofChecks).Err()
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

// vetChecks reads files, and so must not be called inside a transaction.
func (e *Engine) vetChecks(place workspace.Place, all ...namedChecks) (problems plan.Refusal) {
	faults := map[string]error{}
	for _, checks := range all {
		for _, name := range checks.names {
			if _, seen := faults[name]; !seen {
				faults[name] = e.Checks.Usable(place, name)
			}
			if err := faults[name]; err != nil && gate.IsCommand(name) && strings.Contains(name, " ") {
				instead := remedy.DoneWhenInstead{DoneWhen: text.Clip(name, 200) + " passes"}
				problems = append(problems, plan.Refuse(plan.UnknownCheck, checks.where, "%v.", err).Advise(instead)...)
			} else if err != nil {
				problems.Add(plan.UnknownCheck, checks.where, "%v", err)
			}
		}
	}
	return problems.For(advice.Model)
}

// placeForChecks returns where a stored plan's checks run, if any of the changes names one.
func (e *Engine) placeForChecks(
	ctx context.Context, needs Role, planID string, changes ...plan.Change,
) (place workspace.Place, err error) {
	if !slices.ContainsFunc(changes, func(c plan.Change) bool { return len(c.Checks) > 0 }) {
		return place, nil
	}
	if err := e.Require(needs); err != nil {
		return place, err
	}
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		place = e.placeOf(p)
		return nil
	})
	return place, err
}

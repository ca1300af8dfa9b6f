package engine

import (
	"context"
	"time"

	"github.com/planstep/planstep/plan"
)

// Findings lists all that is known against a plan, with those that count first.
// It looks at files, so it must not be called inside a transaction.
func (e *Engine) Findings(ctx context.Context, planID string) (found plan.Findings, err error) {
	var standings []CheckStanding
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		found, standings = p.Findings(), latestRuns(p)
		return nil
	})
	if err != nil {
		return nil, err
	}
	e.noteChanges(ctx, standings)
	return append(found, outdatedPasses(standings)...), nil
}

// outdatedPasses are the checks whose latest run passed on files that have changed since.
func outdatedPasses(standings []CheckStanding) (found plan.Findings) {
	for _, s := range standings {
		if s.Passed && s.ChangedSince {
			found = append(found, plan.Finding{Kind: plan.FindingChangedSince, StepID: s.StepID, Text: s.String()})
		}
	}
	return found
}

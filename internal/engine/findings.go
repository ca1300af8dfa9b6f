package engine

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/plan"
)

// Findings lists all that is known against a plan, with those that count first. For one that is ready
// to close, that includes what closing would find of its work. It must not be called inside a transaction.
func (e *Engine) Findings(ctx context.Context, planID string) (found plan.Findings, err error) {
	var standings []CheckStanding
	var done *work
	err = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if found, standings = p.Findings(), latestRuns(p); p.State == plan.StateReadyToAggregate {
			rules, _ := e.RulesOf(p) // closing reports rules that cannot be read
			done = e.workOf(p, len(rules.Required()) > 0)
		}
		return nil
	})
	if done != nil {
		seen := e.judgeWork(ctx, done)
		err = e.ViewAs(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
			p.NoteFindings(call, seen, fromFiles...) // a view stores nothing
			found = p.Findings()
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	e.noteChanges(ctx, planID, standings)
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

// LeftByAgent is plan.Plan.LeftByAgent for the plan of a file that was closed last.
func (e *Engine) LeftByAgent(ctx context.Context, file, part string) (left plan.Abandoned, err error) {
	const mostScanned = 100
	err = e.read(ctx, func(t *txn) error {
		planID, scanned := "", 0
		err := t.Headers(layout.TagHere(t.who.Tenant, e.Place.Workspace, true), func(h plan.Header) bool {
			if scanned++; h.File == file && h.FilePart == part {
				planID = h.ID
			}
			return planID == "" && scanned < mostScanned
		})
		if err != nil || planID == "" {
			return err
		}
		p, err := t.loadOwn(planID)
		if err == nil {
			left = p.LeftByAgent()
		}
		return err
	})
	return left, err
}

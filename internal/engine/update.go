package engine

import (
	"context"

	"github.com/planstep/planstep/plan"
)

// Revised is the outcome of a revision.
type Revised struct {
	plan.Overview
	plan.Effect
	// Agent is the name that the caller goes by, also if it gave none.
	Agent string
	// Started is true if a checklist began a new plan.
	Started bool
	// Rules tells the agent of a new checklist what closing it will take.
	Rules string
	// Checking is true while a finished checklist's required checks still run.
	Checking bool
	// Placed says where the steps went that changes added.
	Placed []plan.Placement
	// Caused are the findings that count about the steps that it touched.
	Caused plan.Findings
}

// Update applies a revision, all or nothing.
func (e *Engine) Update(ctx context.Context, planID string, update plan.Update) (Revised, error) {
	place, err := e.placeForChecks(ctx, Executor, planID, update.Changes...)
	if err != nil {
		return Revised{}, err
	}
	update = e.namingChecksIn(place, update)
	ofChecks := e.vetChecks(place, checksOfUpdate(update)...)
	var revised Revised
	err = e.write(ctx, Executor, func(t *txn) error {
		return t.change(planID, e.caller.agent, func(p *plan.Plan, call plan.Call) error {
			effect, err := p.Update(call, update)
			revised.Effect, revised.Overview, revised.Agent = effect, p.Overview(call.Now), call.Agent
			if effect.Added != nil {
				revised.Placed = p.Placements(effect.Added)
			}
			if effect.Repeated {
				return nil
			}
			if err := e.admit(p, err, ofChecks); err != nil {
				return err
			}
			revised.Caused = p.FindingsCausedBy(effect)
			return t.carryTo(p, p.Dir)
		})
	})
	return revised, err
}

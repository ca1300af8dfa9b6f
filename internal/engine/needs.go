package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/notify"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/plan"
)

// PlanNeed is one thing that waits for a person, and the plan that it is in.
type PlanNeed struct {
	PlanID string `json:"plan_id"`
	// Goal is only the start of a long goal.
	Goal string `json:"goal"`
	plan.Need
}

// Needs lists what waits for a person in the principal's open plans, and in the latest that are closed.
// It reads only the header of a plan in which nothing does.
func (e *Engine) Needs(ctx context.Context) (all []PlanNeed, err error) {
	const mostClosed, mostPlans = 200, 100
	err = e.read(ctx, func(t *txn) error {
		var ids []string
		all = nil
		for _, closed := range []bool{false, true} {
			seen := 0
			err := t.Headers(layout.TagState(t.who.Tenant, closed), func(h plan.Header) bool {
				if seen++; h.MayNeed() && len(ids) < mostPlans {
					ids = append(ids, h.ID)
				}
				return len(ids) < mostPlans && (!closed || seen < mostClosed)
			})
			if err != nil {
				return err
			}
		}
		for _, id := range ids {
			p, call, err := t.open(id, "")
			if plan.Problems(err).Has(plan.UnknownPlan) {
				continue // it has just been deleted
			} else if err != nil {
				return err
			}
			for _, need := range p.Needs(call.Now) {
				all = append(all, PlanNeed{p.ID, p.Headline, need})
			}
		}
		return nil
	})
	return all, err
}

// needsOf reads nothing unless somebody is to be told. The operator's command is not told of other tenants' plans.
func (t *txn) needsOf(p *plan.Plan, now time.Time) []plan.Need {
	if t.engine.Notifier == nil || t.engine.IsGuest() {
		return nil
	}
	return p.Needs(now)
}

// noteNeeds makes one event, to be sent after the commit, of all that a plan has come to need of a person.
func (t *txn) noteNeeds(p *plan.Plan) {
	if _, changed := p.Unsaved(); !changed {
		return
	}
	needs := slices.DeleteFunc(t.needsOf(p, p.Updated), func(need plan.Need) bool { return t.needed[need] })
	if len(needs) == 0 {
		return
	}
	event := notify.Event{Event: notify.NeedsPerson, PlanID: p.ID, StepID: needs[0].StepID, Text: needs[0].Text}
	if len(needs) > 1 {
		event.Text += fmt.Sprintf(" (and %d more)", len(needs)-1)
	}
	t.toSend = append(t.toSend, event)
}

// noteNeeded remembers what a plan needed before it is changed, of which the person has been told.
func (t *txn) noteNeeded(p *plan.Plan, now time.Time) {
	t.needed = nil
	for _, need := range t.needsOf(p, now) {
		if t.needed == nil {
			t.needed = map[plan.Need]bool{}
		}
		t.needed[need] = true
	}
}

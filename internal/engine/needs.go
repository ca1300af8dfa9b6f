package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/notify"
	"github.com/planstep/planstep/plan"
)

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

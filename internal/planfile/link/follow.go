package link

import (
	"slices"

	"github.com/planstep/planstep/plan"
)

// followed is what came of bringing in a copy's edits.
type followed struct {
	plan.Effect
	ticked, warnings []string
	// waiting tells of the changes that were out of reach.
	waiting string
	revised bool
}

// compareNow compares a copy with the plan as a transaction has it, which may have moved on since the state was loaded.
func (st state) compareNow(p *plan.Plan, v *version, reach reach) *comparison {
	st.progress = progressOf(p, st.dir)
	return st.compare(v, reach)
}

// apply makes one revision of the edits, and keeps the new reading.
func (c *comparison) apply(p *plan.Plan, call plan.Call) (outcome followed, err error) {
	noteName(p, call, c.v.name)
	c.edits.Confirmed = c.reach == confirmed
	if outcome.Effect, outcome.warnings, err = p.FollowFile(call, c.edits); err != nil {
		return followed{}, err
	}
	outcome.warnings, outcome.waiting = append(outcome.warnings, c.warnings...), c.describeWaiting()
	outcome.ticked, outcome.revised = c.next.keepAccepted(p, c.edits.Ticked), !outcome.Repeated
	if c.neverRead() { // worktrees come and go, and each new one clears away those that have gone
		forgetRemovedWorktrees(p, call)
	}
	var seen glance
	if outcome.waiting == "" {
		seen.Digest = c.v.digest
	}
	c.keepReading(p, call, c.next, seen)
	keepNote(p, call, catalogueKey, c.newCatalogue())
	return outcome, nil
}

// keepAccepted leaves the ticks that the plan refused out of a reading, so that the next sync tries them again.
// It returns the others.
func (r reading) keepAccepted(p *plan.Plan, ticks []plan.DocumentStep) (accepted []string) {
	refused := map[string]bool{}
	for _, tick := range ticks {
		if refused[tick.ID] = p.Step(tick.ID).Status != plan.Completed; !refused[tick.ID] {
			accepted = append(accepted, tick.ID)
		}
	}
	for i, e := range r.Entries {
		if refused[e.Step] {
			r.Entries[i].Mark = plan.Pending
		}
	}
	return accepted
}

func (c *comparison) hasEdits() bool {
	e := c.edits
	return e.Goal+e.Constraints != "" || len(e.Changes)+len(e.Ticked) > 0 ||
		len(slices.Concat(e.Removed, e.Skipped, e.Unticked, e.Deferred, e.Resumed)) > 0
}

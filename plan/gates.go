package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/text"
)

// This file keeps an agent from loosening a gate by itself.

func (p *Plan) awaitsPlanApproval(s *Step) bool { return p.Approval && (!p.Approved || s.has(amended)) }

func (p *Plan) awaitsApproval(s *Step) bool {
	return s.has(gated) && !s.has(approved) || p.awaitsPlanApproval(s)
}

// amend notes that a step is no longer as any person approved it.
func (r *revision) amend(s *Step) {
	s.set(approved, false)
	s.set(amended, r.Approval)
	s.Epoch++
}

// voidApproval notes that a step's inputs are no longer those that were shown.
func (r *revision) voidApproval(s *Step) {
	if s.has(approved) {
		r.amend(s)
	}
}

// lostGate says which of its own gates a rewritten step is left without. Two
// schemas cannot be compared for strictness, so any other schema counts.
func lostGate(old, spec Spec) string {
	for _, check := range old.Checks {
		if !slices.Contains(spec.Checks, check) {
			return fmt.Sprintf("Its check %s was removed.", text.Quote(check))
		}
	}
	switch {
	case old.Approval && !spec.Approval:
		return "Its approval gate was removed."
	case old.OutputSchema != nil && digest(old.OutputSchema) != digest(spec.OutputSchema):
		return "Its output_schema was removed or changed."
	}
	return ""
}

// guards is the graph as it was before a revision: which unfinished steps had
// a check or an approval, and what depended on what.
type guards struct {
	gates []*Step
	outline
}

func (p *Plan) guards() guards {
	var g guards
	for _, s := range p.Steps {
		if !s.finished() && s.has(checked|gated) {
			g.gates = append(g.gates, s)
		}
	}
	if g.gates != nil {
		g.outline = p.outline()
	}
	return g
}

// keepGates holds each step that the revision leaves less guarded than before.
func (r *revision) keepGates(before guards) {
	after := r.outline()
	movedTo := make([]int, len(before.steps))
	for i, s := range before.steps {
		movedTo[i] = after.position[s.ID]
	}
	for _, gate := range before.gates {
		isBehind := after.behind(gate)
		for i, was := range before.behind(gate) {
			s := before.steps[i]
			if was && (gate.Status == Skipped || !isBehind[movedTo[i]]) && r.loosened[s] == "" {
				r.loosened[s] = fmt.Sprintf("It no longer waits for step %s, which has a check or needs approval.", text.Quote(gate.ID))
			}
		}
	}
	if r.WatchesForTwin {
		for _, id := range slices.Concat(r.effect.Added, r.effect.Edited, r.effect.Reopened) {
			s := r.byID[id]
			if s.Status != Skipped && r.loosened[s] == "" && r.wroteAnew(s) {
				s.set(twin, true)
				r.loosened[s] = "It was written when a step that needed approval had been skipped, and may stand in for it."
			}
		}
	}
	for _, s := range r.Steps {
		if reason := r.loosened[s]; reason != "" && !s.finished() {
			r.hold(s, reason)
		}
	}
}

// wroteAnew reports whether the revision gave a step its title or details.
func (r *revision) wroteAnew(s *Step) bool {
	return slices.ContainsFunc(r.unsaved.Events, func(e Event) bool {
		return e.StepID == s.ID && slices.ContainsFunc(e.Changes, func(c FieldChange) bool {
			return c.Field == "title" || c.Field == "details"
		})
	})
}

func (r *revision) hold(s *Step, reason string) {
	r.release(s)
	s.set(gated, true)
	s.set(approved, false)
	s.Epoch++
	r.editWork(s).HoldReason = reason
	r.effect.Held = append(r.effect.Held, s.ID)
	r.record(r.call, "held", s, reason)
}

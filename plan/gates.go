package plan

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
)

// This file keeps an agent from loosening a gate by itself.

func (p *Plan) awaitsPlanApproval(s *Step) bool { return p.Approval && (!p.Approved || s.has(amended)) }

func (p *Plan) awaitsApproval(s *Step) bool {
	return s.has(gated) && !s.has(approved) || p.awaitsPlanApproval(s)
}

// amend notes that a step is no longer as any person approved it.
func (r *revision) amend(s *Step) {
	s.set(approved, false)
	if r.call.By != ByPerson {
		s.set(amended, r.Approval)
	}
	s.Epoch++
}

// voidApproval notes that a step's inputs are no longer those that a person was
// shown, or that a running check began with.
func (r *revision) voidApproval(s *Step) {
	s.Epoch++
	if s.has(approved) {
		r.amend(s)
	}
}

// lostGates says which of its own gates a rewritten step is left without. Two
// schemas cannot be compared for strictness, so any other schema counts.
func lostGates(old, spec Spec) (causes []HoldCause) {
	kept := lists.Set(spec.Checks)
	for _, check := range old.Checks {
		if !kept[check] {
			causes = append(causes, HoldCause{
				Kind: causeLostCheck, Subject: []string{check},
				Reason: "Its check " + text.Quote(check) + " was removed.",
			})
		}
	}
	if old.Approval && !spec.Approval {
		causes = append(causes, HoldCause{Kind: causeLostApproval, Reason: "Its approval gate was removed."})
	}
	if old.OutputSchema != nil && digest(old.OutputSchema) != digest(spec.OutputSchema) {
		causes = append(causes, HoldCause{Kind: causeLostSchema, Reason: "Its output_schema was removed or changed."})
	}
	return causes
}

// guards is the graph as it was before a revision: which steps had a check or
// an approval still to pass, and what depended on what. Skipped steps count
// throughout, since they can be reopened.
type guards struct {
	gates []*Step
	outline
}

func (p *Plan) guards() guards {
	var g guards
	for _, s := range p.Steps {
		if s.Status != Completed && s.has(checked|gated) {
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
	if r.call.By == ByPerson {
		return
	}
	r.noteCutEdges(before)
	r.noteStandIns()
	for _, s := range r.Steps {
		if causes := r.loosened[s]; causes != nil {
			r.hold(s, causes)
		}
	}
}

func (r *revision) noteCutEdges(before guards) {
	const mostNamed = 10
	if before.gates == nil {
		return
	}
	after := r.outline()
	movedTo, cuts := make([]int, len(before.steps)), make([]int, len(before.steps))
	for i, s := range before.steps {
		movedTo[i] = after.position[s.ID]
	}
	orderBefore, orderAfter := before.sorted(), after.sorted()
	for gates := range slices.Chunk(before.gates, gatesAtOnce) {
		is := after.guardedBy(gates, orderAfter)
		for i, was := range before.guardedBy(gates, orderBefore) {
			s := before.steps[i]
			for lost := was &^ is[movedTo[i]]; lost != 0 && cuts[i] <= mostNamed; lost &= lost - 1 {
				cause := HoldCause{Kind: causeLostWait, Reason: "The same goes for more such steps."}
				if cuts[i]++; cuts[i] <= mostNamed {
					id := gates[bits.TrailingZeros64(lost)].ID
					cause.Subject = []string{id}
					cause.Reason = fmt.Sprintf("It no longer waits for step %s, which has a check or needs approval.",
						text.Quote(id))
				}
				r.loosened[s] = append(r.loosened[s], cause)
			}
		}
	}
}

func (r *revision) hold(s *Step, causes []HoldCause) {
	r.release(s)
	s.set(gated, true)
	s.set(approved, false)
	s.Epoch++
	r.editWork(s).addCauses(causes...)
	if s.Status != Skipped {
		r.effect.Held = append(r.effect.Held, s.ID)
	}
	r.record(r.call, EventHeld, s, strings.Join(reasonsOf(causes), " "))
}

// overlongHolds refuses a revision that would give a step more reasons than it may keep.
// None is ever cut instead, since a person must see them all.
func (p *Plan) overlongHolds() (problems Refusal) {
	const mostBytes = 1 << 20
	for _, event := range p.unsaved.Events {
		s := p.byID[event.StepID]
		if s != nil && event.Kind == EventHeld && !event.Imported && len(p.Work(s).HoldReason()) > mostBytes {
			problems.Add(TooLarge, at(s), "The reasons for holding it would pass the limit of %d MiB. "+
				"Leave its gates as they are, or ask the user to make this change.", mostBytes>>20)
		}
	}
	return problems
}

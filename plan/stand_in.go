package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// A step that needed approval and was skipped or denied is watched: new wording anywhere in the plan may
// stand in for it, and so waits for a person. Each stand-in that they approve ends the watch for one step.

func (p *Plan) watchedSteps() []*Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool { return !s.has(watched) })
}

// watchSkipped leaves out a step that was held only as a stand-in: the watch for its original covers it.
func (r *revision) watchSkipped(s *Step) {
	isWatched := func(s *Step) bool { return s.has(watched) }
	if s.has(gated) && (!s.has(standIn) || r.Spec(s).Approval || r.first(isWatched) == nil) {
		s.set(watched, true)
	}
}

// noteStandIns gives a cause to hold each step that the revision worded anew during a watch.
func (r *revision) noteStandIns() {
	const mostKept = 100
	originals, fate := r.watchedSteps(), "skipped"
	if len(originals) == 0 {
		return
	}
	if !slices.ContainsFunc(originals, (*Step).skipped) {
		fate = "denied or skipped"
	}
	ids := idsOf(originals[:min(len(originals), mostKept)])
	cause := HoldCause{Kind: causeStandIn, Subject: ids, Reason: fmt.Sprintf(
		"It was written when a step that needed approval had been %s, and may stand in for it. Compare it with %s.",
		fate, text.List(ids))}
	for _, event := range r.unsaved.Events {
		s := r.byID[event.StepID]
		if s != nil && !s.has(standIn|watched) && slices.ContainsFunc(event.Changes, givesWork) {
			s.set(standIn, true)
			r.loosened[s] = append(r.loosened[s], cause)
		}
	}
}

// givesWork reports whether a change could tell an agent to do something: any field can, but approval.
func givesWork(c FieldChange) bool {
	isField := slices.ContainsFunc(fields, func(f Field) bool { return f.Name == c.Field })
	return isField && c.Field != "approval" && c.To != ""
}

// endWatch follows a person's approval of a step. It ends the watch for that step itself,
// or for one of those that were watched when it was written.
func (p *Plan) endWatch(s *Step) {
	if s.has(watched) {
		s.set(watched, false)
	} else if s.has(standIn) {
		cause, _ := p.Work(s).cause(causeStandIn)
		original := p.first(func(o *Step) bool { return o.has(watched) && slices.Contains(cause.Subject, o.ID) })
		if original != nil {
			original.set(watched, false)
		}
	}
	s.set(standIn, false)
}

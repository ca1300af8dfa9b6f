package plan

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// A step that needed approval and was skipped or denied is watched: new wording anywhere in
// the plan may be its twin, and waits for a person. Each twin that they approve ends one watch.

// watch starts the watch for a step's twins.
func (p *Plan) watch(s *Step) {
	p.watched()
	s.set(watched, true)
	p.WatchesForTwin = true
}

// watched returns the steps under watch. An older build kept the watch without marking them.
func (p *Plan) watched() (steps []*Step) {
	if !p.WatchesForTwin {
		return nil
	}
	unmarked := p.first(func(s *Step) bool { return s.has(watched) }) == nil
	for _, s := range p.Steps {
		if s.has(watched) || unmarked && s.Status == Skipped && s.has(gated) {
			s.set(watched, true)
			steps = append(steps, s)
		}
	}
	return steps
}

// watchSkipped leaves out a step that was held only as a twin: the watch for its original covers it.
func (r *revision) watchSkipped(s *Step) {
	if s.has(gated) && (!s.has(twin) || r.Spec(s).Approval || !r.WatchesForTwin) {
		r.watch(s)
	}
}

// noteTwins gives a reason to hold each step that the revision worded anew during a watch.
func (r *revision) noteTwins() {
	const mostKept = 100
	if !r.WatchesForTwin {
		return
	}
	originals, fate := r.watched(), "skipped"
	if len(originals) > 0 && !slices.ContainsFunc(originals, func(s *Step) bool { return s.Status == Skipped }) {
		fate = "denied or skipped"
	}
	ids := idsOf(originals[:min(len(originals), mostKept)])
	reason := fmt.Sprintf("It was written when a step that needed approval had been %s, and may stand in for it.", fate)
	if len(ids) > 0 {
		reason += " Compare it with " + text.List(ids) + "."
	}
	for _, event := range r.unsaved.Events {
		s := r.byID[event.StepID]
		if s != nil && !s.has(twin|watched) && slices.ContainsFunc(event.Changes, givesWork) {
			s.set(twin, true)
			r.editWork(s).TwinOf = ids
			r.loosened[s] = append(r.loosened[s], reason)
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
	if originals := p.watched(); s.has(watched) {
		s.set(watched, false)
	} else if !s.has(twin) {
		return
	} else if i := slices.IndexFunc(originals, p.mayBeOriginalOf(s)); i >= 0 {
		originals[i].set(watched, false)
	}
	s.set(twin, false)
	p.WatchesForTwin = p.first(func(s *Step) bool { return s.has(watched) }) != nil
}

func (p *Plan) mayBeOriginalOf(s *Step) func(*Step) bool {
	ids := p.Work(s).TwinOf
	return func(original *Step) bool { return ids == nil || slices.Contains(ids, original.ID) }
}

package plan

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// This file carries a revision's changes up and down the tree of sub-steps.

// parentFor returns the parent of a new step: the one named, or else the one that all its followers have.
func (r *revision) parentFor(c Change, followers []*Step) (*Step, Refusal) {
	if c.Parent == "" {
		if followers == nil || slices.ContainsFunc(followers, func(s *Step) bool { return s.parent != followers[0].parent }) {
			return nil, nil
		}
		return followers[0].parent, nil
	}
	parent, err := r.find(c.Parent)
	switch {
	case err != nil:
		return nil, Problems(err)
	case parent.finished():
		return nil, finishedRefusal(parent).Advise(remedy.AddBesideOrReopen{})
	}
	return parent, nil
}

// placeFor returns where a new step goes in the list, and what it waits for by default: what
// its first follower waits for, or else the last of its siblings that is not skipped.
func (r *revision) placeFor(parent *Step, followers []*Step) (position int, dependsOn []string) {
	position = len(r.Steps)
	if parent != nil {
		for i, s := range slices.Backward(r.Steps) {
			if s == parent || s.within(parent) {
				position = i + 1
				break
			}
		}
	}
	if followers != nil {
		follows := make(map[*Step]bool, len(followers))
		for _, s := range followers {
			follows[s] = true
		}
		beside := func(s *Step) bool { return s.parent == parent && follows[s] }
		if i := slices.IndexFunc(r.Steps[:position], beside); i >= 0 {
			position = i
		}
	}
	r.effort += len(r.Steps)
	switch {
	case len(followers) > 0 && followers[0].parent == parent:
		return position, r.own(followers[0])
	case len(followers) > 0 && parent == nil:
		return position, r.prerequisites(followers[0])
	}
	for _, s := range slices.Backward(r.Steps[:position]) {
		if s.parent == parent && !s.skipped() {
			return position, []string{s.ID}
		}
	}
	return position, nil
}

// adopt is link for one new step, which stands at a position.
func (r *revision) adopt(parent, s *Step, position int) {
	if !r.fitsDepth(s) {
		return
	}
	s.parent = parent
	place := len(parent.children)
	if next := position + 1; next < len(r.Steps) && r.Steps[next].parent == parent {
		place = slices.Index(parent.children, r.Steps[next])
	}
	parent.children = slices.Insert(parent.children, place, s)
}

// skipWithParts skips a step and all that is unfinished under it. It leaves the rewiring to bypassSkips.
func (r *revision) skipWithParts(s *Step, rewire bool) {
	skipped := append([]*Step{s}, slices.DeleteFunc(s.descendants(), (*Step).finished)...)
	for _, part := range skipped {
		r.skip(part)
	}
	r.skips = append(r.skips, skip{skipped, rewire})
	for above := s.parent; above != nil; above = above.parent {
		r.effort += lookup * len(above.DependsOn)
		above.DependsOn = slices.DeleteFunc(slices.Clone(above.DependsOn), func(id string) bool {
			return id == s.ID || r.byID[id].within(s)
		})
	}
}

// reopenParts sends back what lies under a reopened step, and returns it. A
// skipped sub-step stays so, unless the step itself was skipped.
func (r *revision) reopenParts(s *Step, wasSkipped bool) (parts []*Step) {
	for _, child := range s.children {
		if child.skipped() && !wasSkipped {
			continue
		}
		if child.Status != Pending && child.Status != NeedsApproval {
			r.sendBack(child, Change{})
		}
		r.voidApproval(child)
		parts = append(append(parts, child), r.reopenParts(child, wasSkipped)...)
	}
	return parts
}

// voidAround voids the approvals that covered a changed step. A person who approved
// a parent was shown its children, and a child's brief has its parent's details and inputs.
// A person knows what they have written themselves, but not what other inputs or a new attempt will bring.
func (r *revision) voidAround() {
	changed, rewritten := map[*Step]bool{}, map[*Step]bool{}
	for _, event := range r.unsaved.Events {
		if event.Revision != r.Revision {
			continue
		}
		byAgent := r.call.By != ByPerson
		switch s := r.byID[event.StepID]; event.Kind {
		case EventEdited, EventRewired:
			rewired := slices.ContainsFunc(event.Changes, func(c FieldChange) bool { return c.Field == "depends_on" })
			changed[s], rewritten[s] = changed[s] || byAgent, rewritten[s] || byAgent || rewired
		case EventAdded, EventSkipped:
			changed[s] = changed[s] || byAgent
		case EventReopened:
			changed[s] = true
		}
	}
	void := map[*Step]bool{}
	for _, s := range r.Steps {
		for above := s.parent; above != nil; above = above.parent {
			void[above], void[s] = void[above] || changed[s], void[s] || rewritten[above]
		}
	}
	for _, s := range r.Steps {
		if void[s] && !s.finished() {
			r.voidApproval(s)
		}
	}
}

// releaseShutOut ends the claims on sub-steps that the revision has put behind a prerequisite or an approval.
func (r *revision) releaseShutOut() {
	r.noteOpenParents()
	for _, s := range r.Steps {
		if s.parent != nil && s.Status == InProgress && (!r.reached(s) || r.awaitsApproval(s)) {
			r.release(s)
		}
	}
}

func finishedRefusal(s *Step) Refusal {
	code := StepCompleted
	if s.skipped() {
		code = StepSkipped
	}
	return Refuse(code, "", "Step %s is %s.", text.Quote(s.ID), s.Status)
}

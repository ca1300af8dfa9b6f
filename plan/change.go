package plan

import (
	"encoding/json"
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Op is a kind of change.
type Op string

// The kinds of change.
const (
	OpAdd     Op = "add"
	OpEdit    Op = "edit"
	OpSkip    Op = "skip"
	OpReopen  Op = "reopen"
	OpAbandon Op = "abandon"
)

// Change is one part of an Update. Step fields that are empty or nil are not given.
type Change struct {
	Op Op `json:"op"`
	DraftStep
	// Approval stands in for the field of the Spec, to tell false from not given.
	Approval *bool    `json:"approval,omitempty"`
	Before   []string `json:"before,omitempty"`
	Clear    []string `json:"clear,omitempty"`
	Rewire   bool     `json:"rewire,omitempty"`
}

// Gives reports whether the change has a value for a field, even an empty list or false.
func (c *Change) Gives(field Field) bool {
	switch value := field.In(&c.Spec).(type) {
	case *[]string:
		return *value != nil
	case *json.RawMessage:
		return *value != nil
	case *bool:
		if value == &c.Spec.Approval {
			return c.Approval != nil
		}
	case *string:
		return *value != ""
	}
	return field.Text(c.Spec) != ""
}

func (c Change) setsEdges() bool { return c.DependsOn != nil || slices.Contains(c.Clear, "depends_on") }

// spec returns the fields that the change gives, with the others empty.
func (c Change) spec() Spec {
	c.Spec.Approval = c.Approval != nil && *c.Approval
	return c.Spec
}

func (r *revision) apply(c Change) Refusal {
	if c.Op != OpSkip {
		r.bypassSkips()
	}
	if c.Op == OpAdd || c.Op == OpSkip || c.Op == OpEdit && c.setsEdges() {
		r.sweep = nil
	}
	switch {
	case c.Op == OpAdd:
		return r.add(c)
	case c.Op == OpAbandon:
		r.abandon = true
		return nil
	case c.Op == OpReopen && c.ID == "":
		return nil // the plan was opened with the revision
	}
	s, err := r.find(c.ID)
	switch {
	case err != nil:
		return Problems(err)
	case c.Op == OpReopen:
		r.reopen(s, c)
	case s.finished():
		return refuseFinished(s)
	case c.Op == OpEdit:
		r.edit(s, c)
	case c.Op == OpSkip:
		r.skipWithParts(s, c.Rewire)
	default:
		return Refuse(InvalidArguments, "", "There is no op %s.", text.Quote(string(c.Op)))
	}
	s.set(persons, s.has(persons) || r.call.By == ByPerson && c.Op != OpSkip)
	return nil
}

func refuseFinished(s *Step) Refusal {
	return finishedRefusal(s).Advise(remedy.ReopenToChange{})
}

func (r *revision) add(c Change) Refusal {
	var problems Refusal
	var followers []*Step
	for _, id := range lists.Distinct(c.Before) {
		switch s, err := r.find(id); {
		case err != nil:
			problems = append(problems, Problems(err)...)
		case s.finished():
			problems = append(problems, refuseFinished(s)...)
		case s.ID == c.Parent || r.byID[c.Parent].within(s): // it waits for its sub-steps anyway
		default:
			followers = append(followers, s)
		}
	}
	parent, unfit := r.parentFor(c, followers)
	if unfit != nil {
		return append(problems, unfit...)
	}
	position, byDefault := r.placeFor(parent, followers)
	if c.DependsOn == nil {
		c.DependsOn = byDefault
	}
	if parent != nil {
		c.Parent = parent.ID
	}
	c.Spec = c.spec()
	if duplicate := r.insert(position, c.DraftStep, ""); duplicate != nil {
		return append(problems, duplicate...)
	}
	r.noteAdded(r.byID[c.ID])
	if parent != nil {
		r.adopt(parent, r.byID[c.ID], position)
		for above := parent; above != nil; above = above.parent {
			r.effort += 4 * lookup * len(above.DependsOn) // Placements lists what each sub-step inherits
		}
		if parent.Status == InProgress || parent.Status == Blocked {
			r.restart(parent)
		}
	}
	for _, s := range followers {
		r.rewire(s, append(slices.Clone(s.DependsOn), c.ID))
		if s.Status == InProgress || s.Status == Blocked {
			r.restart(s)
		}
	}
	return problems
}

func (r *revision) noteAdded(s *Step) {
	s.set(persons, r.call.By == ByPerson || r.call.FromFile)
	r.amend(s)
	r.effect.Added = append(r.effect.Added, s.ID)
	var written fieldChanges
	for _, field := range fields {
		if spec := r.Spec(s); field.Text(spec) != "" {
			written.note(field.Name, "", field.recorded(spec))
		}
	}
	r.record(r.call, EventAdded, s, "", written...)
}

// rewire gives a step other prerequisites, and so other inputs than were approved.
func (r *revision) rewire(s *Step, dependsOn []string) {
	dependsOn = lists.Distinct(dependsOn)
	if slices.Equal(s.DependsOn, dependsOn) {
		return
	}
	change := FieldChange{Field: "depends_on", From: asJSON(s.DependsOn), To: asJSON(dependsOn)}
	r.rewired += len(change.From) + len(change.To)
	r.record(r.call, EventRewired, s, "", change)
	s.DependsOn = dependsOn
	r.voidApproval(s)
}

func (r *revision) edit(s *Step, c Change) {
	r.restart(s)
	r.effect.Edited = append(r.effect.Edited, s.ID)
	r.record(r.call, EventEdited, s, "", r.rewrite(s, c)...)
}

// rewrite replaces and clears a step's fields.
func (r *revision) rewrite(s *Step, c Change) fieldChanges {
	old, sent := r.Spec(s), c.spec()
	spec := old
	r.effort += lookup * (len(old.Checks) + len(old.OutputSchema) + len(old.Call)) // each is gone through
	var changes fieldChanges
	for _, field := range fields {
		if c.Gives(field) || !field.Required && slices.Contains(c.Clear, field.Name) {
			field.copy(&spec, &sent)
			changes.note(field.Name, field.recorded(old), field.recorded(spec))
		}
		if field.Name == edgesFollow && c.setsEdges() {
			dependsOn := lists.Distinct(c.DependsOn)
			changes.note("depends_on", asJSON(s.DependsOn), asJSON(dependsOn))
			s.DependsOn = dependsOn
		}
	}
	r.loosened[s] = append(r.loosened[s], lostGates(old, spec)...)
	r.noteRewording(s, old, spec)
	r.setSpec(s, spec)
	return changes
}

func (r *revision) skip(s *Step) {
	r.release(s)
	r.interrupt(r.call, s, Skipped)
	r.editWork(s).Explanation = r.explanationCopy()
	r.watchSkipped(s)
	r.effect.Skipped = append(r.effect.Skipped, s.ID)
	r.record(r.call, EventSkipped, s, "")
	r.noteSkip(s)
}

func (r *revision) reopen(s *Step, c Change) {
	wasSkipped := s.skipped()
	r.sendBack(s, c)
	if c.setsEdges() && s.children != nil { // they pass its new prerequisites on
		r.sweep = nil
	}
	for _, d := range r.newlyBehind(s, r.reopenParts(s, wasSkipped), wasSkipped) {
		// A step blocked with no failure was denied, not started.
		if d.Status == Completed || d.Status == InProgress || d.Status == Blocked && d.FailureCount > 0 {
			r.sendBack(d, Change{})
			if d.ancestor((*Step).skipped) != nil && !s.within(d) {
				r.skip(d) // it was done before its parent was skipped
			}
		} else {
			r.voidApproval(d)
		}
	}
}

// sendBack makes a step pending, and moves its result to the history.
func (r *revision) sendBack(s *Step, c Change) {
	if s.Status == Completed {
		r.editWork(s).Notes = nil // they are about work that is set aside, and stay in the history
	}
	r.restart(s)
	s.FailureCount = 0
	changes := r.rewrite(s, c)
	work := r.editWork(s)
	changes.note("result", work.Result, "")
	changes.note("evidence", work.Evidence, "")
	changes.note("output", string(work.Output), "")
	changes.note("check_runs", asJSON(work.CheckRuns), "")
	if work.Result != "" {
		r.setAside(r.call, s)
	}
	work.Result, work.Evidence, work.Output, work.CheckRuns, work.Verified = "", "", nil, nil, false
	work.Explanation = r.explanationCopy()
	r.effect.Reopened = append(r.effect.Reopened, s.ID)
	r.record(r.call, EventReopened, s, "", changes...)
}

package plan

import (
	"encoding/json"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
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
func (c Change) Gives(field Field) bool {
	switch value := field.In(&c.Spec).(type) {
	case *[]string:
		return *value != nil
	case *json.RawMessage:
		return *value != nil
	case *bool:
		if value == &c.Spec.Approval {
			return c.Approval != nil
		}
	}
	return field.Text(c.Spec) != ""
}

// spec returns the fields that the change gives, with the others empty.
func (c Change) spec() Spec {
	c.Spec.Approval = c.Approval != nil && *c.Approval
	return c.Spec
}

func (r *revision) apply(c Change) Refusal {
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
		r.skip(s, c.Rewire)
	default:
		return Refuse(InvalidArguments, "", "There is no op %s.", text.Quote(string(c.Op)))
	}
	return nil
}

func refuseFinished(s *Step) Refusal {
	code := StepCompleted
	if s.Status == Skipped {
		code = StepSkipped
	}
	return Refuse(code, "", "Step %s is %s.", text.Quote(s.ID), s.Status).Advise(advice.ReopenToChange{})
}

func (r *revision) add(c Change) Refusal {
	var problems Refusal
	var followers []*Step
	position := len(r.Steps)
	for _, id := range distinct(c.Before) {
		switch s, err := r.find(id); {
		case err != nil:
			problems = append(problems, Problems(err)...)
		case s.finished():
			problems = append(problems, refuseFinished(s)...)
		default:
			followers = append(followers, s)
			position = min(position, slices.Index(r.Steps, s))
		}
	}
	if c.DependsOn == nil && len(followers) > 0 {
		c.DependsOn = followers[0].DependsOn
	} else if c.DependsOn == nil {
		c.DependsOn = r.lastStanding()
	}
	c.Spec = c.spec()
	if duplicate := r.insert(position, c.DraftStep, ""); duplicate != nil {
		return append(problems, duplicate...)
	}
	r.noteAdded(r.byID[c.ID])
	for _, s := range followers {
		r.rewire(s, append(slices.Clone(s.DependsOn), c.ID))
		if s.Status == InProgress || s.Status == Blocked {
			r.restart(s)
		}
	}
	return problems
}

func (r *revision) noteAdded(s *Step) {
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

// lastStanding returns the id of the last step that is not skipped, if there is one.
func (p *Plan) lastStanding() []string {
	for _, s := range slices.Backward(p.Steps) {
		if s.Status != Skipped {
			return []string{s.ID}
		}
	}
	return nil
}

// rewire gives a step other prerequisites, and so other inputs than were approved.
func (r *revision) rewire(s *Step, dependsOn []string) {
	dependsOn = distinct(dependsOn)
	if slices.Equal(s.DependsOn, dependsOn) {
		return
	}
	r.record(r.call, EventRewired, s, "", FieldChange{Field: "depends_on", From: asJSON(s.DependsOn), To: asJSON(dependsOn)})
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
	var changes fieldChanges
	for _, field := range fields {
		if c.Gives(field) || !field.Required && slices.Contains(c.Clear, field.Name) {
			field.copy(&spec, &sent)
			changes.note(field.Name, field.recorded(old), field.recorded(spec))
		}
		if field.Name == edgesFollow && (c.DependsOn != nil || slices.Contains(c.Clear, "depends_on")) {
			dependsOn := distinct(c.DependsOn)
			changes.note("depends_on", asJSON(s.DependsOn), asJSON(dependsOn))
			s.DependsOn = dependsOn
		}
	}
	r.loosened[s] = append(r.loosened[s], lostGates(old, spec)...)
	r.setSpec(s, spec)
	return changes
}

func (r *revision) skip(s *Step, rewire bool) {
	r.release(s)
	s.endClaim(Skipped)
	work := r.editWork(s)
	work.Explanation, work.LastReport = r.explanation, nil
	r.watchSkipped(s)
	r.effect.Skipped = append(r.effect.Skipped, s.ID)
	r.record(r.call, EventSkipped, s, "")
	r.noteSkip(s)
	if !rewire {
		return
	}
	for _, dependent := range r.Steps {
		if i := slices.Index(dependent.DependsOn, s.ID); i >= 0 && dependent.Status != Skipped {
			r.rewire(dependent, slices.Concat(dependent.DependsOn[:i], s.DependsOn, dependent.DependsOn[i+1:]))
			r.amend(dependent)
		}
	}
}

func (r *revision) reopen(s *Step, c Change) {
	downstream := r.downstream(s)
	r.sendBack(s, c)
	for _, d := range downstream {
		// A step blocked with no failure was denied, not started.
		if d.Status == Completed || d.Status == InProgress || d.Status == Blocked && d.FailureCount > 0 {
			r.sendBack(d, Change{})
		} else {
			r.voidApproval(d)
		}
	}
}

// sendBack makes a step pending, and moves its result to the history.
func (r *revision) sendBack(s *Step, c Change) {
	r.restart(s)
	s.FailureCount = 0
	changes := r.rewrite(s, c)
	work := r.editWork(s)
	changes.note("result", work.Result, "")
	changes.note("evidence", work.Evidence, "")
	changes.note("output", string(work.Output), "")
	changes.note("check_runs", asJSON(work.CheckRuns), "")
	if work.Result != "" {
		work.setAside()
	}
	work.Result, work.Evidence, work.Output, work.CheckRuns, work.Verified = "", "", nil, nil, false
	work.Explanation, work.Dir = r.explanation, ""
	r.effect.Reopened = append(r.effect.Reopened, s.ID)
	r.record(r.call, EventReopened, s, "", changes...)
}

package plan

import (
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/sys/text"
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
	return Refuse(code, "", `Step %s is %s. To change it, use op "reopen".`, text.Quote(s.ID), s.Status)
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
	c.Spec.Approval = c.Approval != nil && *c.Approval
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
	r.record(r.call, "added", s, "", FieldChange{Field: "title", To: r.Spec(s).Title})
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
	r.record(r.call, "rewired", s, "", FieldChange{Field: "depends_on", From: asJSON(s.DependsOn), To: asJSON(dependsOn)})
	s.DependsOn = dependsOn
	r.voidApproval(s)
}

func (r *revision) edit(s *Step, c Change) {
	r.restart(s)
	r.effect.Edited = append(r.effect.Edited, s.ID)
	r.record(r.call, "edited", s, "", r.rewrite(s, c)...)
}

// rewrite replaces and clears a step's fields.
func (r *revision) rewrite(s *Step, c Change) fieldChanges {
	old := r.Spec(s)
	cleared := func(field string) bool { return slices.Contains(c.Clear, field) }
	spec := Spec{
		Title:        pick(old.Title, c.Title, c.Title != ""),
		Details:      pick(old.Details, c.Details, c.Details != "" || cleared("details")),
		DoneWhen:     pick(old.DoneWhen, c.DoneWhen, c.DoneWhen != "" || cleared("done_when")),
		Tools:        pick(old.Tools, c.Tools, c.Tools != nil || cleared("tools")),
		Checks:       pick(old.Checks, c.Checks, c.Checks != nil || cleared("checks")),
		Approval:     pick(old.Approval, c.Approval != nil && *c.Approval, c.Approval != nil || cleared("approval")),
		OutputSchema: pick(old.OutputSchema, c.OutputSchema, c.OutputSchema != nil || cleared("output_schema")),
	}
	dependsOn := distinct(pick(s.DependsOn, c.DependsOn, c.DependsOn != nil || cleared("depends_on")))

	var changes fieldChanges
	changes.note("title", old.Title, spec.Title)
	changes.note("details", old.Details, spec.Details)
	changes.note("depends_on", asJSON(s.DependsOn), asJSON(dependsOn))
	changes.note("done_when", old.DoneWhen, spec.DoneWhen)
	changes.note("tools", asJSON(old.Tools), asJSON(spec.Tools))
	changes.note("checks", asJSON(old.Checks), asJSON(spec.Checks))
	changes.note("approval", strconv.FormatBool(old.Approval), strconv.FormatBool(spec.Approval))
	changes.note("output_schema", string(old.OutputSchema), string(spec.OutputSchema))

	r.loosened[s] = append(r.loosened[s], lostGates(old, spec)...)
	s.DependsOn = dependsOn
	r.setSpec(s, spec)
	return changes
}

func pick[T any](old, sent T, given bool) T {
	if given {
		return sent
	}
	return old
}

func (r *revision) skip(s *Step, rewire bool) {
	r.release(s)
	s.endClaim(Skipped)
	work := r.editWork(s)
	work.Explanation, work.LastReport = r.explanation, nil
	r.WatchesForTwin = r.WatchesForTwin || s.has(gated)
	r.effect.Skipped = append(r.effect.Skipped, s.ID)
	r.record(r.call, "skipped", s, "")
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
		work.PreviousResult = work.Result
	}
	work.Result, work.Evidence, work.Output, work.CheckRuns, work.Verified = "", "", nil, nil, false
	work.Explanation = r.explanation
	r.effect.Reopened = append(r.effect.Reopened, s.ID)
	r.record(r.call, "reopened", s, "", changes...)
}

package link

import (
	"slices"

	"github.com/planstep/planstep/plan"
)

// Edit is one thing that a sync would do.
type Edit struct {
	PlanID string
	Kind   EditKind
	// StepID is empty for an edit of the plan as a whole. Title is the step's, before the edit if it was there.
	StepID, Title string
	// Changes are those of a rewording.
	Changes []plan.FieldChange
}

// EditKind is a verb for what an Edit does.
type EditKind string

// The kinds of Edit. A person is asked about the first three.
const (
	Reopen   EditKind = "Reopen"
	Drop     EditKind = "Drop"
	Reword   EditKind = "Reword"
	Reorder  EditKind = "Reorder"
	Add      EditKind = "Add"
	Complete EditKind = "Complete"
)

func (e Edit) needsAsking() bool { return e.Kind == Reopen || e.Kind == Drop || e.Kind == Reword }

// propose applies a comparison to a plan that is not to be stored, and lists what that did.
func (c *comparison) propose(p *plan.Plan, call plan.Call) (edits []Edit, _ error) {
	specs := map[string]plan.Spec{}
	for _, change := range c.edits.Changes {
		if s := p.Step(change.ID); s != nil {
			specs[s.ID] = p.Spec(s)
		}
	}
	outcome, err := c.apply(p, call)
	if err != nil {
		return nil, err
	}
	list := func(kind EditKind, id string, changes ...plan.FieldChange) {
		edit := Edit{PlanID: p.ID, Kind: kind, StepID: id, Changes: changes}
		if spec, edited := specs[id]; edited {
			edit.Title = spec.Title
		} else if s := p.Step(id); s != nil {
			edit.Title = p.Spec(s).Title
		}
		edits = append(edits, edit)
	}
	for _, id := range outcome.Reopened {
		if c.finished(id) {
			list(Reopen, id)
		}
	}
	for _, id := range outcome.Skipped {
		if !c.fresh[id] {
			list(Drop, id)
		}
	}
	now := p.Charter()
	if changes := differing(
		plan.FieldChange{Field: "goal", From: c.charter.Goal, To: now.Goal},
		plan.FieldChange{Field: "constraints", From: c.charter.Constraints, To: now.Constraints},
	); len(changes) > 0 {
		list(Reword, "", changes...)
	}
	for _, id := range outcome.Edited {
		var all []plan.FieldChange
		for _, field := range plan.Fields() {
			from, to := field.Text(specs[id]), field.Text(p.Spec(p.Step(id)))
			all = append(all, plan.FieldChange{Field: field.Name, From: from, To: to})
		}
		if changes := differing(all...); len(changes) > 0 {
			list(Reword, id, changes...)
		} else {
			list(Reorder, id)
		}
	}
	for _, id := range outcome.Added {
		list(Add, id)
	}
	for _, id := range outcome.ticked {
		list(Complete, id)
	}
	return edits, nil
}

func differing(changes ...plan.FieldChange) []plan.FieldChange {
	return slices.DeleteFunc(changes, func(c plan.FieldChange) bool { return c.From == c.To })
}

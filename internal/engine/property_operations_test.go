package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func (w *world) start(t *rapid.T) {
	count := rapid.IntRange(1, propertyCap-1).Draw(t, "steps")
	if oneIn(t, 3) {
		var list plan.Checklist
		for range count {
			list.Items = append(list.Items, plan.Item{Step: w.text(), Status: plan.Pending})
		}
		revised, err := w.engine.Checklist(w.ctx, "", list)
		require.NoError(t, err)
		w.id = revised.PlanID
	} else {
		draft := plan.Draft{Goal: w.text(), Approval: oneIn(t, 6)}
		for i := range count {
			s := plan.DraftStep{Spec: plan.Spec{Title: w.text(), Approval: oneIn(t, 5)}, DependsOn: []string{}}
			s.Checks, s.OutputSchema = drawChecks(t), drawSchema(t)
			// Under the latest step of the top level, and after any step before that one or under it.
			if top := len(draft.Steps) - 1; i > 0 && oneIn(t, 3) {
				s.Parent = cmp.Or(draft.Steps[top].Parent, fmt.Sprint(top+1))
			}
			for earlier := range i {
				if oneIn(t, 2) && fmt.Sprint(earlier+1) != s.Parent {
					s.DependsOn = append(s.DependsOn, fmt.Sprint(earlier+1))
				}
			}
			draft.Steps = append(draft.Steps, s)
		}
		created, err := w.engine.Create(w.ctx, validate.CreateArgs{Draft: draft})
		require.NoError(t, err)
		w.id = created.PlanID
	}
	w.accepted = w.sent
	w.read(t)
	w.checkInvariants(t)
}

func (w *world) move(t *rapid.T, report plan.Report) validate.ExecuteArgs {
	report.TakeOver = oneIn(t, 4)
	return validate.ExecuteArgs{PlanID: w.id, Agent: pickOne(t, "", "", "other"), Report: report}
}

func (w *world) take(t *rapid.T) error {
	_, err := w.engine.Take(w.ctx, w.move(t, plan.Report{StepID: pickOne(t, "", w.stepID(t))}))
	return err
}

func (w *world) report(t *rapid.T) error {
	return w.send(t, plan.Report{
		StepID: w.stepID(t), Status: pickOne(t, plan.Completed, plan.Failed, plan.Blocked, plan.NeedsApproval),
		Result: w.text(), Evidence: w.text(), Output: drawOutput(t),
		Claim: pickOne(t, nil, nil, new(1), new(2)), Unexpected: oneIn(t, 5),
	})
}

// progress completes the first step that is open, so that plans get deep enough to undo.
func (w *world) progress(t *rapid.T) error {
	open := slices.DeleteFunc(w.workable(), func(s plan.DocumentStep) bool { return s.Status == plan.NeedsApproval })
	s := append(open, w.doc.Steps[0])[0]
	output := drawOutput(t)
	if s.OutputSchema != nil && oneIn(t, 2) {
		output = json.RawMessage(pickOne(t, fitting[string(s.OutputSchema)]...))
	}
	return w.send(t, plan.Report{StepID: s.ID, Status: plan.Completed, Result: w.text(), Output: output})
}

func (w *world) send(t *rapid.T, report plan.Report) error {
	before := w.step(report.StepID)
	_, err := w.engine.Report(w.ctx, w.move(t, report))
	w.checkGateRefusal(t, before, report, plan.Problems(err))
	return err
}

func (w *world) update(t *rapid.T) error {
	update := plan.Update{Explanation: w.text()}
	if oneIn(t, 8) {
		update.Goal = w.text()
	}
	// A plan that stayed closed would refuse all the rest of the run.
	if w.doc.State.Closed() && !oneIn(t, 4) {
		update.Changes = []plan.Change{{Op: plan.OpReopen}}
	}
	for range rapid.IntRange(1-len(update.Changes), 3).Draw(t, "changes") {
		update.Changes = append(update.Changes, w.change(t))
	}
	_, err := w.engine.Update(w.ctx, w.id, update)
	return err
}

func (w *world) change(t *rapid.T) plan.Change {
	if oneIn(t, 25) {
		return plan.Change{Op: plan.OpAbandon}
	}
	c := plan.Change{Op: pickOne(t, plan.OpReopen, plan.OpAdd, plan.OpEdit, plan.OpSkip)}
	c.ID = w.stepID(t)
	if c.Op == plan.OpSkip {
		c.Rewire = oneIn(t, 2)
		return c
	}
	c.Title, c.Details, c.Approval = w.text(), w.text(), pickOne(t, nil, nil, new(false), new(true))
	c.Checks, c.OutputSchema = drawChecks(t), drawSchema(t)
	if c.Op != plan.OpAdd && oneIn(t, 6) {
		c.Clear = []string{pickOne(t, "checks", "output_schema")}
	}
	if oneIn(t, 2) {
		c.DependsOn = w.stepIDs(t)
	}
	if c.Op == plan.OpAdd && !oneIn(t, 10) {
		c.ID, c.Before = fmt.Sprint("added", w.texts), w.stepIDs(t)
		c.Parent = pickOne(t, "", w.stepID(t))
	}
	return c
}

func (w *world) checklist(t *rapid.T) error {
	list := plan.Checklist{Explanation: pickOne(t, "tidying", "")}
	titles := []string{w.text()}
	for _, s := range w.doc.Steps {
		if s.Status != plan.Skipped && !oneIn(t, 5) {
			titles = slices.Insert(titles, pickOne(t, len(titles), len(titles), 0), s.Title)
		}
	}
	if len(titles) > 1 && oneIn(t, 2) {
		titles, w.sent = slices.DeleteFunc(titles, func(title string) bool { return title == w.sent[0] }), nil
	}
	done := rapid.IntRange(0, len(titles)).Draw(t, "done")
	for i, title := range titles {
		item := plan.Item{Step: title, Status: plan.Pending}
		if i < done || oneIn(t, 20) {
			item.Status = plan.Completed
		} else if i == done && oneIn(t, 2) {
			item.Status, done = plan.InProgress, done+pickOne(t, 0, 1)
		}
		if oneIn(t, 12) {
			item.Status = plan.Skipped
		}
		list.Items = append(list.Items, item)
	}
	if _, err := w.engine.Checklist(w.ctx, w.id, list); err != nil {
		return err
	}
	w.read(t)
	unseen := list.Items
	for _, s := range w.doc.Steps {
		if s.Status == plan.NeedsInput {
			s.Status = plan.Pending
		}
		if len(unseen) > 0 && unseen[0] == (plan.Item{Step: s.Title, Status: s.Status}) {
			unseen = unseen[1:]
		} else {
			require.Contains(t, []plan.Status{plan.Completed, plan.Skipped}, s.Status,
				"step %s is not in the list", s.ID)
		}
	}
	require.Empty(t, unseen, "the plan does not read as sent")
	return nil
}

func (w *world) decide(t *rapid.T) error {
	hold, err := w.engine.Hold(w.ctx, w.id, pickOne(t, "", w.stepID(t)))
	if hold == nil {
		return err
	}
	decision := plan.Decision{StepID: hold.StepID, Token: hold.Token, Approve: !oneIn(t, 4), Reason: w.text()}
	_, err = w.engine.Decide(w.ctx, w.id, decision, asPerson)
	return err
}

func (w *world) answer(t *rapid.T) error {
	_, _, err := w.engine.Answer(w.ctx, w.id, w.text(), oneIn(t, 20))
	return err
}

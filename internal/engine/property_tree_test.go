package engine

import (
	"encoding/json"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/plan"
)

const propertyTotalCap = 10

var treeOutcomes = []string{
	"parent completed", "split in hand", "child under an approval", "parent's approval voided",
	"several completed", "several failed a check", "cut off from a gate", "noted",
}

// above returns a step's ancestors, nearest first.
func above(doc *plan.Document, s plan.DocumentStep) (ancestors []plan.DocumentStep) {
	for s.Parent != "" && len(ancestors) <= len(doc.Steps) {
		s = doc.Steps[slices.IndexFunc(doc.Steps, func(other plan.DocumentStep) bool { return other.ID == s.Parent })]
		ancestors = append(ancestors, s)
	}
	return ancestors
}

func isUnder(doc *plan.Document, id, outer string) bool {
	i := slices.IndexFunc(doc.Steps, func(s plan.DocumentStep) bool { return s.ID == id })
	return i >= 0 && slices.ContainsFunc(above(doc, doc.Steps[i]), func(a plan.DocumentStep) bool { return a.ID == outer })
}

// waitsFor spells out every edge of a step, those that the tree implies included.
func waitsFor(doc *plan.Document, s plan.DocumentStep) (ids []string) {
	for _, from := range append(above(doc, s), s) {
		for _, id := range from.DependsOn {
			if !isUnder(doc, id, from.ID) {
				ids = append(ids, id)
			}
		}
	}
	for _, child := range doc.Steps {
		if child.Parent == s.ID && (child.Status != plan.Skipped || s.Status == plan.Skipped) {
			ids = append(ids, child.ID)
		}
	}
	return ids
}

// standsBehind reports whether a step cannot be completed without passing the gates of another.
func standsBehind(doc *plan.Document, id string, gate plan.DocumentStep) bool {
	i := slices.IndexFunc(doc.Steps, func(s plan.DocumentStep) bool { return s.ID == id })
	return needsApproval(gate) && isUnder(doc, id, gate.ID) ||
		slices.ContainsFunc(waitsFor(doc, doc.Steps[i]), func(next string) bool {
			return next == gate.ID || standsBehind(doc, next, gate)
		})
}

func needsApproval(s plan.DocumentStep) bool { return s.Approval || s.HoldReason != "" }

func started(s plan.DocumentStep) bool {
	return s.Status == plan.InProgress || s.Status == plan.Completed
}

func (w *world) checkTree(t *rapid.T, before *plan.Document) {
	for _, s := range w.doc.Steps {
		ancestors := above(w.doc, s)
		require.Less(t, len(ancestors), 3, "step %s is too deep", s.ID)
		if len(ancestors) > 0 && ancestors[0].Status == plan.Skipped {
			require.Contains(t, []plan.Status{plan.Completed, plan.Skipped}, s.Status, "step %s outlives its parent", s.ID)
		}
	}
	for _, old := range before.Steps {
		now := w.step(old.ID)
		require.Equal(t, old.Parent, now.Parent)
		isParent := slices.ContainsFunc(w.doc.Steps, func(s plan.DocumentStep) bool { return s.Parent == old.ID })
		wasParent := slices.ContainsFunc(before.Steps, func(s plan.DocumentStep) bool { return s.Parent == old.ID })
		w.countIf(isParent && old.Status != plan.Completed && now.Status == plan.Completed, "parent completed")
		w.countIf(isParent && !wasParent && old.Status == plan.InProgress, "split in hand")
		w.countIf(wasParent && old.Status == plan.Pending && now.Status == plan.NeedsApproval &&
			w.last(plan.EventApproved, old.ID) > 0, "parent's approval voided")
		if now.Status == plan.InProgress || now.Status == plan.Completed && old.Status != plan.Completed {
			for _, ancestor := range append(above(w.doc, now), now) {
				w.checkCovered(t, now, ancestor)
			}
		}
		if !w.personActed(before) && old.Status != plan.Completed && (len(old.Checks) > 0 || needsApproval(old)) {
			w.checkStillGuards(t, before, old)
		}
	}
}

// checkCovered checks that work under an approval began after it, and that nothing under it has changed since.
func (w *world) checkCovered(t *rapid.T, s, outer plan.DocumentStep) {
	onTheirWord := s.ID == outer.ID && s.Status == plan.Completed && w.personDid(plan.EventCompleted, s.ID)
	if !needsApproval(outer) || onTheirWord {
		return
	}
	w.countIf(s.ID != outer.ID, "child under an approval")
	approved := w.last(plan.EventApproved, outer.ID)
	require.Positive(t, approved, "step %s is under way, and %s is not approved", s.ID, outer.ID)
	changes := []string{plan.EventAdded, plan.EventEdited, plan.EventRewired, plan.EventSkipped, plan.EventReopened}
	for _, e := range w.doc.History[approved:] {
		if byPerson(e) && e.Kind != plan.EventReopened {
			continue
		}
		if slices.Contains(changes, e.Kind) && (e.StepID == outer.ID || isUnder(w.doc, e.StepID, outer.ID)) {
			t.Fatalf("step %s is under way, but %s was %s after %s was approved", s.ID, e.StepID, e.Kind, outer.ID)
		}
	}
}

// checkStillGuards checks that a step which no longer stands behind a gate was held for it.
func (w *world) checkStillGuards(t *rapid.T, before *plan.Document, gate plan.DocumentStep) {
	for _, old := range before.Steps {
		if old.ID != gate.ID && standsBehind(before, old.ID, gate) && !standsBehind(w.doc, old.ID, gate) {
			w.countIf(old.Parent != "" || gate.Parent != "", "cut off from a gate")
			require.Greater(t, w.last(plan.EventHeld, old.ID), len(before.History),
				"step %s got from behind the gate of %s", old.ID, gate.ID)
		}
	}
}

// workable returns the steps that are open, in an order in which they could be done if nothing held them.
func (w *world) workable() (steps []plan.DocumentStep) {
	done := map[string]bool{}
	for _, s := range w.doc.Steps {
		done[s.ID] = s.Status == plan.Completed
	}
	for range w.doc.Steps {
		for _, s := range w.doc.Steps {
			waits := slices.ContainsFunc(waitsFor(w.doc, s), func(id string) bool { return !done[id] })
			if !done[s.ID] && !waits && s.Status != plan.Skipped && s.Status != plan.Blocked {
				steps, done[s.ID] = append(steps, s), true
			}
		}
	}
	return steps
}

// several reports a run of steps at once, which must complete all of them or none.
func (w *world) several(t *rapid.T) error {
	report := plan.Report{Status: plan.Completed, Result: w.text(), Output: json.RawMessage(`7`)}
	for _, s := range w.workable() {
		if len(report.StepIDs) < 2 || oneIn(t, 2) {
			report.StepIDs = append(report.StepIDs, s.ID)
		}
	}
	if report.StepIDs == nil || oneIn(t, 8) {
		report.StepIDs = append(report.StepIDs, w.stepID(t))
	}
	report.StepID = report.StepIDs[0]
	before := w.doc
	_, err := w.engine.Report(w.ctx, w.move(t, report))
	w.read(t)
	for _, old := range before.Steps {
		expected := old.Status == plan.Completed || err == nil && slices.Contains(report.StepIDs, old.ID)
		completed := w.step(old.ID).Status == plan.Completed
		isParent := slices.ContainsFunc(before.Steps, func(s plan.DocumentStep) bool { return s.Parent == old.ID })
		onlyGroups := isParent && old.Checks == nil && !old.Approval && old.DoneWhen == "" && old.OutputSchema == nil
		w.countIf(completed && !expected, "a parent completed with several")
		require.Equal(t, expected || completed && err == nil && onlyGroups, completed, "step %s, after %v", old.ID, err)
	}
	w.countIf(err == nil && len(report.StepIDs) > 1, "several completed")
	w.countIf(plan.Problems(err).Has(plan.CheckFailed), "several failed a check")
	return err
}

// note reports progress, which must change no step but the one that it takes.
func (w *world) note(t *rapid.T) error {
	report := plan.Report{StepID: w.stepID(t), Status: plan.InProgress, Result: w.text()}
	before := w.doc
	if _, err := w.engine.Report(w.ctx, w.move(t, report)); err != nil {
		return err
	}
	w.read(t)
	for _, old := range before.Steps {
		if now := w.step(old.ID); old.ID != report.StepID {
			require.Equal(t, old, now)
		} else {
			require.Equal(t, append(old.Notes, report.Result), now.Notes)
			require.Equal(t, plan.InProgress, now.Status)
			w.outcomes["noted"]++
		}
	}
	return nil
}

// splitStep adds a plain child to a step that could be worked on, which random changes seldom manage.
func (w *world) splitStep(t *rapid.T) error {
	child := plan.DraftStep{Parent: w.stepID(t), Spec: plan.Spec{Title: w.text()}}
	if open := w.workable(); open != nil && oneIn(t, 2) {
		child.Parent = open[0].ID
	}
	child.ID = "part" + child.Title
	update := plan.Update{Explanation: "split", Changes: []plan.Change{{Op: plan.OpAdd, DraftStep: child}}}
	_, err := w.engine.Update(w.ctx, w.id, update)
	return err
}

// approve says yes to the first step that waits, so that work under approvals is reached.
func (w *world) approve(t *rapid.T) error {
	hold, err := w.engine.HoldBefore(w.ctx, w.id, "")
	if hold == nil {
		return w.decide(t)
	}
	require.NoError(t, err)
	_, err = w.engine.Decide(w.ctx, w.id, plan.Decision{StepID: hold.StepID, Token: hold.Token, Approve: true}, asPerson)
	return err
}

// cut tries to free a step from what it waits for, by the changes that do nothing else.
func (w *world) cut(t *rapid.T) error {
	change := plan.Change{Op: plan.OpSkip, Rewire: true}
	if oneIn(t, 2) {
		change = plan.Change{Op: plan.OpEdit, Clear: []string{"depends_on"}}
	}
	change.ID = w.stepID(t)
	// A plan that stayed closed would refuse all the rest of the run.
	update := plan.Update{Explanation: w.text(), Changes: []plan.Change{{Op: plan.OpReopen}, change}}
	_, err := w.engine.Update(w.ctx, w.id, update)
	return err
}

package engine

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// asPerson is how a person's calls come, and so what tells their events from an agent's.
const asPerson = "in a test"

var steeringOutcomes = []string{"question withdrawn", "gate lifted", "gated step done", "person's skip free"}

func byPerson(e plan.Event) bool { return strings.Contains(e.Caller, asPerson) }

// personDid reports whether a step's latest event of a kind is a person's.
func (w *world) personDid(kind, stepID string) bool {
	seq := w.last(kind, stepID)
	return seq > 0 && byPerson(w.doc.History[seq-1])
}

// personActed reports whether the call that followed before was a person's.
func (w *world) personActed(before *plan.Document) bool {
	return slices.ContainsFunc(w.doc.History[len(before.History):], byPerson)
}

// openStep is mostly one that could be worked on, since random ids are mostly refused.
func (w *world) openStep(t *rapid.T) string {
	if open := w.workable(); open != nil && !oneIn(t, 4) {
		return open[0].ID
	}
	return w.stepID(t)
}

// ask puts a question, which counts as no failure and leaves no gate.
func (w *world) ask(t *rapid.T) error {
	report := plan.Report{StepID: w.openStep(t), Status: plan.NeedsInput, Result: w.text()}
	before := w.step(report.StepID)
	if err := w.send(t, report); err != nil {
		return err
	}
	w.read(t)
	now := w.step(report.StepID)
	require.Equal(t, plan.NeedsInput, now.Status)
	require.Equal(t, before.FailureCount, now.FailureCount)
	require.Equal(t, needsApproval(before), needsApproval(now))
	return nil
}

func (w *world) reply(t *rapid.T) error {
	id, words := w.openStep(t), w.text()
	if _, err := w.engine.AnswerQuestion(w.ctx, w.id, id, "", words, asPerson); err != nil {
		return err
	}
	w.read(t)
	asked := w.step(id).Questions
	require.Equal(t, words, asked[len(asked)-1].Answer)
	return nil
}

func (w *world) message(t *rapid.T) error {
	return w.engine.Note(w.ctx, w.id, pickOne(t, "", w.stepID(t)), w.text(), asPerson)
}

func (w *world) markDone(t *rapid.T) error {
	return w.engine.MarkDone(w.ctx, w.id, w.openStep(t), w.text(), nil, asPerson)
}

// edit makes a person's change, which holds no step.
func (w *world) edit(t *rapid.T) error {
	change := w.change(t)
	if change.Clear != nil {
		change.Checks, change.OutputSchema = nil, nil // a field is given or cleared, not both
	}
	effect, err := w.engine.Edit(w.ctx, w.id, text.JSON(change), w.text(), nil, asPerson)
	require.Empty(t, effect.Held)
	return err
}

// checkSteering checks that a person's words, and no others, become messages, and that a question is no way
// past a prerequisite.
func (w *world) checkSteering(t *rapid.T, before *plan.Document) {
	news, err := w.reader.MessagesAfter(w.ctx, map[string]int{w.id: len(before.History)})
	require.NoError(t, err)
	if messages := news[w.id]; !w.personActed(before) {
		require.Empty(t, messages, "an agent made a message")
	} else if w.sent != nil {
		require.Len(t, messages, 1)
		require.Contains(t, messages[0].Text, w.sent[len(w.sent)-1])
	}
	for _, old := range before.Steps {
		now := w.step(old.ID)
		for _, id := range waitsFor(w.doc, now) {
			require.False(t, now.Status == plan.NeedsInput && w.step(id).Status != plan.Completed,
				"step %s asks ahead of %s", now.ID, id)
		}
		w.countIf(old.Status == plan.NeedsInput && now.Status == plan.Pending && !w.personActed(before),
			"question withdrawn")
		w.countIf(needsApproval(old) && !needsApproval(now), "gate lifted")
		w.countIf(old.Status == plan.NeedsApproval && now.Status == plan.Completed, "gated step done")
	}
}

package engine

import (
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/plan"
)

// skipTheRest sometimes skips all that is unfinished, which random changes seldom come to.
func (w *world) skipTheRest(t *rapid.T) error {
	update := plan.Update{Explanation: "enough"}
	for _, s := range w.doc.Steps {
		if s.Status != plan.Completed && s.Status != plan.Skipped {
			update.Changes = append(update.Changes, plan.Change{Op: plan.OpSkip, DraftStep: plan.DraftStep{ID: s.ID}})
		}
	}
	if update.Changes == nil || !oneIn(t, 6) {
		return w.decide(t)
	}
	_, err := w.engine.Update(w.ctx, w.id, update)
	return err
}

// checkSkips judges a closed plan by its history alone, which the rules do not read.
func (w *world) checkSkips(t *rapid.T) {
	if w.doc.State == plan.StatePartial {
		imported, err := plan.Import(plan.Call{}, plan.Header{}, w.doc)
		require.NoError(t, err)
		require.Equal(t, plan.StatePartial, imported.State, "a file completed a partial plan")
		w.countIf(slices.ContainsFunc(w.doc.Steps, func(s plan.DocumentStep) bool { return s.Dodged != "" }), "skip counted")
	}
	if w.doc.State != plan.StateCompleted {
		return
	}
	for _, s := range w.doc.Steps {
		skipped := w.last(plan.EventSkipped, s.ID)
		if s.Status != plan.Skipped {
			require.Equal(t, plan.Completed, s.Status)
		} else if w.personDid(plan.EventSkipped, s.ID) {
			w.outcomes["person's skip free"]++
		} else if w.last(plan.EventSkipAccepted, s.ID) > skipped {
			w.outcomes["skip accepted"]++
		} else {
			w.checkFreeSkip(t, s, skipped)
		}
	}
}

func (w *world) checkFreeSkip(t *rapid.T, s plan.DocumentStep, skipped int) {
	denied := w.last(plan.EventDenied, s.ID) > w.last(plan.EventApproved, s.ID)
	require.False(t, denied && needsApproval(s), "step %s was denied", s.ID)
	require.False(t, w.doc.Approval && w.last(plan.EventAdded, s.ID) == 0, "step %s was to be approved", s.ID)
	for _, check := range s.Checks {
		require.True(t, slices.ContainsFunc(w.doc.Steps, func(other plan.DocumentStep) bool {
			return other.Verified && slices.Contains(other.Checks, check) && w.last(plan.EventCompleted, other.ID) > skipped
		}), "step %s was skipped, and nothing passed %s afterwards", s.ID, check)
	}
}

// last returns the number of a step's latest event of a kind, or 0.
func (w *world) last(kind, stepID string) (seq int) {
	for _, e := range w.doc.History {
		if e.Kind == kind && e.StepID == stepID {
			seq = e.Seq
		}
	}
	return seq
}

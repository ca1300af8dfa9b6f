package engine

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// checkInvariants is written apart from the rules, which it would otherwise only echo.
func (w *world) checkInvariants(t *rapid.T) {
	status, standing, siblings := map[string]plan.Status{}, 0, map[string]int{}
	for _, s := range w.doc.Steps {
		require.NotContains(t, status, s.ID, "an id is used twice")
		if status[s.ID] = s.Status; s.Status != plan.Skipped {
			standing++
			siblings[s.Parent]++
			require.LessOrEqual(t, siblings[s.Parent], propertyCap)
		}
	}
	require.LessOrEqual(t, standing, propertyTotalCap)
	ordered := map[string]bool{}
	for range w.doc.Steps {
		for _, s := range w.doc.Steps {
			ordered[s.ID] = !slices.ContainsFunc(waitsFor(w.doc, s), func(id string) bool { return !ordered[id] })
		}
	}
	for _, s := range w.doc.Steps {
		require.True(t, ordered[s.ID], "step %s is behind a cycle or an unknown id", s.ID)
		for _, id := range waitsFor(w.doc, s) {
			if started(s) {
				require.Equal(t, plan.Completed, status[id], "step %s ran ahead of %s", s.ID, id)
			}
			require.False(t, status[id] == plan.Skipped && s.Status != plan.Skipped,
				"step %s depends on the skipped %s", s.ID, id)
		}
	}
	stored := string(text.JSON(w.doc))
	for _, text := range w.accepted {
		require.True(t, strings.Contains(stored, text), "%s was lost", text)
	}
}

// checkApprovals checks that a gated step starts only on an approval that came after its last change.
func (w *world) checkApprovals(t *rapid.T, before *plan.Document) {
	bearOnApproval := []string{
		plan.EventApproved, plan.EventEdited, plan.EventReopened, plan.EventRewired, plan.EventHeld,
		plan.EventNeedsApproval,
	}
	for _, old := range before.Steps {
		now := w.step(old.ID)
		if old.HoldReason == "" && !old.Approval || now.Status != plan.InProgress && now.Status != plan.Completed {
			continue
		}
		approved := now.Status == plan.Completed && w.personDid(plan.EventCompleted, old.ID)
		if approved || !needsApproval(now) && w.personActed(before) {
			continue
		}
		for _, e := range w.doc.History {
			ownWording := e.Kind == plan.EventEdited && byPerson(e)
			if e.StepID == old.ID && !ownWording && slices.Contains(bearOnApproval, e.Kind) {
				approved = e.Kind == plan.EventApproved
			}
		}
		require.True(t, approved, "step %s passed its gate unapproved", old.ID)
	}
}

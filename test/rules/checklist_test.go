package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAChecklistThatEndsInACancelledItemIsStillChecked(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.Call("update_plan", list("in_progress", "pending")).PlanID
	p.Refused("check_failed", "update_plan", list("completed", "cancelled"))
	p.Refused("check_failed", "update_plan", list("completed", "cancelled"))

	p.Write("add.sh", mended)
	closed := p.Call("update_plan", list("completed", "cancelled"))
	assert.Equal(t, []string{id, "completed"}, []string{closed.PlanID, closed.State})
}

func TestListMarksAClosingThatWaitsForAPerson(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.finished("Mend add")
	assert.Contains(t, p.Run("list"), "ready to aggregate")
	p.Write(testFile, gutted)
	p.staysOpen("approval_required", id)
	assert.Contains(t, p.Run("list"), "needs approval")
	p.Run("approve", id, "--yes")
	assert.Contains(t, p.Run("list"), "ready to aggregate")
}

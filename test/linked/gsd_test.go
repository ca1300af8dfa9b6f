package linked

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const gsdPlan = "<objective>Tea</objective>\n<task><name>Boil</name></task>\n<task><name>Pour</name></task>\n"

func TestAFinishedGSDPlanIsLinkedAsDone(t *testing.T) {
	r := newRepo(t, gsdPlan)
	r.Write("SUMMARY.md", "- **Tasks:** 2\n")
	r.commit()
	id := r.Stdio().Call("create_plan", args{"file": file}).PlanID
	assert.Equal(t, []string{"Boil:completed", "Pour:completed"}, r.steps(id))
}

func TestAGSDSummaryCompletesOnlyWhatItWasWrittenFor(t *testing.T) {
	r := newRepo(t, gsdPlan)
	id := r.sync().PlanID
	r.Write("SUMMARY.md", "The tea is made.\n")
	assert.Equal(t, []string{"1", "2"}, r.sync().Ticked)

	r.Run("step", "reopen", id, "2")
	r.Write(file, gsdPlan+"<task><name>Wash up</name></task>\n")
	assert.Contains(t, joined(r.sync().Warnings), `Step "3" is new since`)
	r.sync()
	assert.Equal(t, []string{"Boil:completed", "Pour:pending", "Wash up:pending"}, r.steps(id))
}

package linked

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const withRule = "# Tea\n\nUse soft water.\n\n## Tasks\n\n- [ ] Boil\n- [ ] Pour\n"

func TestTheFilesTextLeavesAddedConstraints(t *testing.T) {
	r := newRepo(t, withRule)
	id := r.Stdio().Call("create_plan", args{"file": file, "constraints": "No sugar."}).PlanID
	for _, edit := range [][3]string{
		{"soft", "very hard", `"Use very hard water.\n\nNo sugar."`},
		{"Use very hard water.", "", `"No sugar."`},
		{"## Tasks", "Be quick.\n\n## Tasks", `"Be quick.\n\nNo sugar."`},
	} {
		r.edit(edit[0], edit[1])
		r.sync()
		assert.Contains(t, r.Run("export", id), `"constraints": `+edit[2])
	}
}

func TestAnOlderTextDoesNotComeBackByItself(t *testing.T) {
	r := newRepo(t, withRule)
	id, agent := r.sync().PlanID, r.Stdio()
	r.edit("soft", "hard")
	agent.Call("execute_step", args{"plan_id": id})
	r.Write(file, withRule)
	reply := agent.Call("execute_step", args{"plan_id": id})
	assert.Contains(t, joined(reply.Warnings), `worded as it once was: "constraints"`)
	assert.Contains(t, r.Run("export", id), "Use hard water.")
	r.sync()
	assert.Contains(t, r.Run("export", id), "Use soft water.")
}

func TestConstraintsThatOutlastTheirTextGetAWarning(t *testing.T) {
	r := newRepo(t, withRule)
	r.sync()
	r.edit("Use soft water.", "")
	assert.Contains(t, joined(r.sync().Warnings), "which the plan keeps")
}

func TestALinkedPlanIgnoresNoArgumentInSilence(t *testing.T) {
	r := newRepo(t, withRule)
	id, agent := r.sync().PlanID, r.Stdio()
	assert.Contains(t, agent.Refused("invalid_arguments", "create_plan", args{"file": file, "approval": true}), id)
	agent.Refused("invalid_arguments", "create_plan", args{"file": file, "constraints": "No sugar."})
	renamed := agent.Call("create_plan", args{"file": file, "goal": "Brew"})
	assert.Contains(t, joined(renamed.Warnings), "goal was not used")

	r.Write("other.md", three)
	same := args{"file": "other.md", "goal": "Brew", "constraints": "No sugar.", "approval": true}
	agent.Call("create_plan", same)
	again := agent.Call("create_plan", same)
	assert.True(t, again.Repeated)
	assert.Empty(t, again.Warnings)
}

package linked

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusalTellsOfTheFile(t *testing.T) {
	r := newRepo(t, three)
	id, agent := r.sync().PlanID, r.Stdio()
	r.Run("note", id, "Use the blue pot.")
	r.edit("- [ ] Boil", "- [ ] Fill the kettle\n- [ ] Boil")
	refusal := agent.Refused("prerequisite_unmet", "execute_step", args{"plan_id": id, "step_id": "1"})
	assert.Contains(t, refusal, `Warning: "PLAN.md" has changed (added: "4"`)
	assert.Contains(t, refusal, "Use the blue pot.")
}

func TestAFullReplyHasRoomForTheFilesWarning(t *testing.T) {
	r := newRepo(t, strings.Replace(three, "pot\n", "pot\n  "+strings.Repeat("Swirl it. ", 2000)+"\n", 1))
	id, agent := r.sync().PlanID, r.Stdio()
	r.Write(file, "")
	reply := agent.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "completed", "result": "Hot."})
	assert.Contains(t, reply.Text, "[cut: ")
	assert.Contains(t, joined(reply.Warnings), "was not read")
	assert.Contains(t, joined(reply.Warnings), "was not marked")
}

func TestATickThatThePlanCatchesUpWithLeavesNoWarning(t *testing.T) {
	r := newRepo(t, three)
	id, agent := r.sync().PlanID, r.Stdio()
	take := func() string { return joined(agent.Call("execute_step", args{"plan_id": id}).Warnings) }
	r.edit("[ ] Boil", "[x] Boil")
	assert.Empty(t, agent.Complete(id, "1").Warnings)
	assert.Empty(t, take())

	r.edit("[ ] Warm", "[x] Warm")
	assert.Contains(t, take(), `ticked: "2"`)
	agent.Complete(id, "2")
	assert.Empty(t, take())
}

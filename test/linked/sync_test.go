package linked

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// staleBuffer has a plan whose first step is completed, and a file that undoes that and edits the rest.
func staleBuffer(t *testing.T) (r repo, id string) {
	r = newRepo(t, three+"- [ ] Wash up\n")
	id = r.sync().PlanID
	r.Stdio().Complete(id, "1")
	r.Write(file, "# Tea\n\n- [ ] Boil the water\n- [ ] Heat the pot\n- [ ] Wash up\n")
	return r, id
}

func TestWithNoAnswerSyncReopensAndDropsNothing(t *testing.T) {
	r, id := staleBuffer(t)
	outcome := r.Try("y\n", "sync", file)
	assert.Zero(t, outcome.Code)
	assert.Contains(t, outcome.Stderr, `(removed: "3"; unticked: "1"). For that, run `)
	agent := r.Stdio()
	assert.Regexp(t, "Nothing was reopened.*the user must run",
		joined(agent.Call("create_plan", args{"file": file}).Warnings))
	assert.Equal(t, []string{
		"Boil the water:completed", "Heat the pot:pending", "Pour:pending", "Wash up:pending",
	}, r.steps(id))
	agent.Complete(id, "2")
	agent.Refused("prerequisite_unmet", "execute_step", completing(id, "4"))
	finish(agent, id, "3", "4")
	assert.Equal(t, "partial", agent.Call("aggregate", args{"plan_id": id, "answer": "Made."}).State,
		"nobody confirmed the rewording")
	assert.Contains(t, joined(r.sync().Warnings), "planstep approve "+id)
}

func TestWhatAPersonConfirmsIsTheirEdit(t *testing.T) {
	r, id := staleBuffer(t)
	assert.Equal(t, "The file would change plan "+id+`:
  Reopen 1: Boil the water
  Drop 3: Pour
  Reword 2: Warm the pot
      title was: Warm the pot
      title now: Heat the pot
  Reorder 4: Wash up
`, r.Try("", "sync", file, "--yes").Stderr)
	agent := r.Stdio()
	agent.Call("execute_step", completing(id, "1"))
	finish(agent, id, "2", "4")
	assert.Equal(t, "completed", agent.Call("aggregate", args{"plan_id": id, "answer": "Made."}).State)
}

func TestSyncWithNoEditChangesNothing(t *testing.T) {
	const outOfOrder = "# Trip\n\n- [x] Pick a date\n- [ ] Ask for leave\n- [x] Book a room\n- [ ] Tell the others\n"
	for name, content := range map[string]string{
		"ticked out of order": outOfOrder,
		"and repaired":        outOfOrder + "- [ ] T5 Pack (depends on T9)\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, content)
			r.Configure("[policy]\napprove_plans = true\n")
			id := r.sync().PlanID
			r.Run("approve", id, "--yes")
			assert.True(t, r.sync("--yes").Repeated)
			r.Stdio().Complete(id, "2")
			again := r.sync("--yes")
			assert.True(t, again.Repeated)
			assert.Equal(t, 1, again.Revision)
			assert.Equal(t, "Tell the others:pending", r.steps(id)[3])
		})
	}
}

func TestAStatusLineIsAMark(t *testing.T) {
	const stages = "# Fair\n\n## Stage 1: Stalls\n**Status**: Not Started\n\nPut them up.\n\n" +
		"## Stage 2: Lights\n**Status**: Not Started\n\nHang them.\n"
	r := newRepo(t, stages)
	linked := r.sync()
	assert.Empty(t, linked.Warnings)
	assert.Empty(t, r.Stdio().Complete(linked.PlanID, "1").Warnings)
	assert.Equal(t, strings.Replace(stages, "Not Started", "Done", 1), r.text())
	assert.True(t, r.sync().Repeated)

	r.Write("copy.md", r.text())
	assert.Equal(t, []string{"Stalls:completed", "Lights:pending"}, r.steps(r.syncOf("copy.md").PlanID))
	r.Write("bare.md", strings.ReplaceAll(stages, "**Status**: Not Started\n", ""))
	assert.Contains(t, joined(r.syncOf("bare.md").Warnings), `no checkbox or status to mark for "1", "2"`)
}

package linked

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSyncBringsInEditsAsOneRevision(t *testing.T) {
	r := newRepo(t, three+"- [ ] Wash up\n")
	id, agent := r.sync().PlanID, r.Stdio()
	agent.Complete(id, "1")
	own := args{"op": "add", "id": "own", "title": "Buy milk", "depends_on": []string{}}
	agent.Call("update_plan", args{"plan_id": id, "explanation": "Needed.", "changes": []args{own}})
	r.Write(file, "# Tea\n\n- [x] Boil the fresh water\n- [x] Warm the pot\n- [ ] Add leaves\n- [ ] Pour\n")
	assert.Equal(t, 3, r.sync("--yes").Revision)
	assert.Equal(t, []string{
		"Boil the fresh water:completed", "Warm the pot:completed", "Add leaves:pending", "Pour:pending",
		"Wash up:skipped", "Buy milk:pending",
	}, r.steps(id))
	assert.NotEmpty(t, agent.Call("get_plan", args{"plan_id": id, "step_id": "1"}).Step.Result)
	agent.Refused("prerequisite_unmet", "execute_step", args{"plan_id": id, "step_id": "3"})

	r.edit("[x] Boil", "[ ] Boil")
	assert.EqualValues(t, []string{"1", "2"}, r.sync("--yes").Reopened)
	assert.NotContains(t, r.text(), "[x]")
	assert.True(t, r.sync().Repeated)

	r.Write(file, r.text()+"- [ ] Wash up\n")
	r.sync("--yes")
	assert.Contains(t, r.steps(id), "Wash up:pending")
	assert.Len(t, r.steps(id), 6)
}

func TestATakeBringsInAdditionsAndWarnsOfASwitchOfBranch(t *testing.T) {
	r := newRepo(t, three)
	r.git("checkout", "-q", "-b", "feature")
	id, agent := r.sync().PlanID, r.Stdio()
	agent.Call("execute_step", args{"plan_id": id})
	r.Write(file, "# Tea\n\n- [x] Boil the fresh water\n- [ ] Find a pot\n- [ ] Warm the pot\n- [ ] Pour slowly\n")
	report := args{"plan_id": id, "step_id": "1", "claim": 1, "status": "completed", "result": "Hot."}
	assert.Equal(t, "Find a pot", agent.Call("execute_step", report).Step.Title)
	assert.Contains(t, r.steps(id), "Pour slowly:pending")
	agent.Call("execute_step", args{"plan_id": id})
	assert.Contains(t, r.steps(id), "Boil the fresh water:completed")
	r.commit()

	r.git("checkout", "-q", "main")
	warnings := joined(agent.Call("execute_step", args{"plan_id": id}).Warnings)
	assert.Contains(t, warnings, `worded as it once was: "3"`)
	assert.Contains(t, warnings, `removed: "4"`)
	assert.Contains(t, warnings, `unticked: "1"`)
	assert.Equal(t, three, r.text())
	r.git("checkout", "-q", "feature")
	agent.Call("execute_step", args{"plan_id": id})
	assert.Equal(t, []string{
		"Boil the fresh water:completed", "Find a pot:in_progress", "Warm the pot:pending", "Pour slowly:pending",
	}, r.steps(id))
	assert.True(t, r.sync().Repeated)
}

func TestATickPassesNoPrerequisiteOrGate(t *testing.T) {
	r := newRepo(t, three)
	id, agent := r.sync().PlanID, r.Stdio()
	gate := args{"op": "edit", "id": "2", "checks": []string{"file:pot"}}
	agent.Call("update_plan", args{"plan_id": id, "explanation": "Check it.", "changes": []args{gate}})
	r.Write(file, ticked(three, "Boil", "Warm", "Pour"))
	outcome := r.sync()
	assert.Equal(t, []string{"1"}, outcome.Ticked)
	assert.Contains(t, joined(outcome.Warnings), `"2" is marked done, but it has a gate`)
	assert.Contains(t, joined(outcome.Warnings), `"3" is marked done, but it waits for "2"`)

	r.edit("[x] Warm", "[skipped] Warm")
	r.sync()
	assert.Empty(t, agent.Call("get_plan", args{"plan_id": id}).Messages)

	reply, err := agent.Try("aggregate", args{"plan_id": id, "answer": "Made.", "partial": true})
	require.NoError(t, err)
	assert.Equal(t, "partial", reply.State, "a skip in the file dodges the check")
}

func TestAnEditLoosensNoGate(t *testing.T) {
	r := newRepo(t, `{"goal": "Ship", "steps": [{"id": "a", "title": "Test", "checks": ["file:ok"]}]}`)
	id := r.sync().PlanID
	r.edit(`, "checks": ["file:ok"]`, "")
	assert.Equal(t, []string{"a"}, r.sync().Held)
	assert.Equal(t, []string{"Test:needs_approval"}, r.steps(id))
}

func TestAnAgentLinksAFile(t *testing.T) {
	r := newRepo(t, ticked(three, "Boil", "Pour"))
	agent := r.Stdio()
	created := agent.Call("create_plan", args{"file": file, "start": true})
	assert.Equal(t, "Warm the pot", created.Step.Title)
	assert.Equal(t, 1, created.Revision)
	assert.Contains(t, joined(created.Warnings), "is marked done, but")
	assert.Equal(t, "Pour:pending", r.steps(created.PlanID)[2])
	again := agent.Call("create_plan", args{"file": filepath.Join(r.Dir, file)})
	assert.Equal(t, created.PlanID, again.PlanID)
	assert.True(t, again.Repeated)

	agent.Complete(created.PlanID, "2")
	agent.Complete(created.PlanID, "3")
	agent.Call("aggregate", args{"plan_id": created.PlanID, "answer": "Made."})
	assert.Equal(t, created.PlanID, agent.Call("create_plan", args{"file": file}).PlanID)
	r.Write(file, "# Toast\n\n- [ ] Slice\n- [ ] Grill\n")
	assert.NotEqual(t, created.PlanID, agent.Call("create_plan", args{"file": file}).PlanID, "the name was used again")
}

func TestAnAgentsFileGetsNoFavours(t *testing.T) {
	r := newRepo(t, ticked(three, "Boil"))
	r.Configure("max_total_steps = 30\n[policy]\napprove_plans = true\n")
	agent := r.Stdio()
	refused := func(code, content string) {
		r.Write("other.md", content)
		agent.Refused(code, "create_plan", args{"file": "other.md"})
	}
	refused("cycle", "- [ ] T1 a (depends on T2)\n- [ ] T2 b (depends on T1)\n")
	refused("unknown_dependency", "- [ ] T1 a\n- [ ] T2 b (depends on T9)\n")
	var many strings.Builder
	for i := range 31 {
		fmt.Fprintf(&many, "- [ ] Job %d\n", i)
	}
	refused("too_many_steps", many.String())
	outside := r.Write(filepath.Join(r.Home, "plan.md"), three)
	paths := []string{outside, "../home/plan.md"}
	if os.Symlink(outside, filepath.Join(r.Dir, "link.md")) == nil {
		paths = append(paths, "link.md")
	}
	for _, path := range paths {
		assert.Contains(t, agent.Refused("invalid_arguments", "create_plan", args{"file": path}), "inside the workspace")
	}
	agent.Refused("invalid_arguments", "create_plan", args{"file": file, "steps": []string{"a"}})

	id := agent.Call("create_plan", args{"file": file}).PlanID
	assert.Equal(t, "Boil the water:needs_approval", r.steps(id)[0])
}

func TestDeferredWorkStaysBlockedUntilTheFileFreesIt(t *testing.T) {
	r := newRepo(t, three+"- [blocked] Wash up\n")
	id := r.sync().PlanID
	r.edit("Wash up", "Wash up well")
	r.Stdio().Call("execute_step", args{"plan_id": id})
	assert.Equal(t, "Wash up well:blocked", r.steps(id)[3])
	r.edit("[blocked]", "[ ]")
	r.sync()
	assert.Equal(t, "Wash up well:pending", r.steps(id)[3])
	r.edit("[ ] Wash", "[blocked] Wash")
	r.sync()
	assert.Equal(t, "Wash up well:blocked", r.steps(id)[3])
}

package linked

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestNothingComesInFromABranchThatWasNeverSynced(t *testing.T) {
	r := newRepo(t, three)
	id, agent := r.sync().PlanID, r.Stdio()
	other := r.worktree("other")
	r.git("checkout", "-q", "-b", "cleanup")
	for _, there := range []repo{r, other} {
		there.Write(file, three+"- [ ] Smash the cups\n")
		reply := there.Stdio().Call("execute_step", args{"plan_id": id})
		assert.Contains(t, joined(reply.Warnings), "never synced on this branch")
	}
	agent.Complete(id, "1")
	assert.Len(t, r.steps(id), 3)
	assert.Contains(t, r.text(), "[x] Boil", "marks are written on any branch")

	assert.Equal(t, id, agent.Call("create_plan", args{"file": file}).PlanID)
	r.Write(file, r.text()+"- [ ] Sweep up\n")
	agent.Call("execute_step", args{"plan_id": id})
	assert.Len(t, r.steps(id), 5)
}

func TestWorktreesThatLinkAtOnceMakeOnePlan(t *testing.T) {
	r := newRepo(t, three)
	ids := make([]string, 3)
	var linkers sync.WaitGroup
	for i, agent := range []*mcptest.Client{r.Stdio(), r.worktree("a").Stdio(), r.worktree("b").Stdio()} {
		linkers.Go(func() {
			reply, err := agent.Try("create_plan", args{"file": file})
			assert.NoError(t, err)
			ids[i] = reply.PlanID
		})
	}
	linkers.Wait()
	assert.Equal(t, slices.Repeat([]string{r.sync().PlanID}, 3), ids)
}

func TestSyncOnAnOlderBranchUndoesNothing(t *testing.T) {
	r := newRepo(t, three)
	id := r.sync().PlanID
	r.git("checkout", "-q", "-b", "feature")
	r.Stdio().Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "completed", "result": "It boils."})
	r.commit()
	r.git("checkout", "-q", "main")
	old := r.sync()
	assert.True(t, old.Repeated)
	assert.Contains(t, joined(old.Warnings), `reopened or dropped, since no person confirmed it (unticked: "1")`)
	r.git("checkout", "-q", "feature")
	back := r.sync()
	assert.True(t, back.Repeated)
	assert.Empty(t, back.Warnings)
	assert.Equal(t, "It boils.", r.result(id, "1"))
}

func TestAMovedFileIsTheSamePlan(t *testing.T) {
	for name, c := range map[string]struct {
		content, to string
		git         bool
	}{
		"into another folder":         {three, "done/" + file, true},
		"with a goal from its folder": {three[len("# Tea\n\n"):], "archive/2026-tea/" + file, false},
		"to another name":             {three, "tea.md", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c.content)
			r.Write("blank/"+file, c.content)
			r.commit()
			id, agent, behind := r.sync().PlanID, r.Stdio(), r.worktree("behind")
			agent.Complete(id, "1")
			to := filepath.Join(r.Dir, c.to)
			require.NoError(t, os.MkdirAll(filepath.Dir(to), 0o755))
			if c.git {
				r.git("mv", file, c.to)
			} else {
				require.NoError(t, os.Rename(filepath.Join(r.Dir, file), to))
			}
			assert.Empty(t, agent.Complete(id, "2").Warnings)
			assert.Empty(t, behind.Stdio().Call("execute_step", args{"plan_id": id}).Warnings, "it has the old path")
			agent.Call("execute_step", args{"plan_id": id, "step_id": "3", "status": "completed", "result": "Poured.",
				"take_over": true, "dir": r.Dir})
			moved := r.syncOf(c.to)
			assert.Equal(t, id, moved.PlanID)
			assert.Equal(t, 1, moved.Revision)
			content, err := os.ReadFile(to)
			require.NoError(t, err)
			assert.Equal(t, ticked(c.content, "Boil", "Warm", "Pour"), string(content))
		})
	}
}

func TestSyncFindsAFinishedPlanWhoseFileWasArchived(t *testing.T) {
	r := newRepo(t, three)
	id, agent := r.sync().PlanID, r.Stdio()
	finish(agent, id, "1", "2", "3")
	agent.Call("aggregate", args{"plan_id": id, "answer": "Made."})
	r.git("mv", file, "old.md")
	r.Write("again.md", three)
	assert.NotEqual(t, id, r.syncOf("again.md").PlanID)
	archived := r.syncOf("old.md")
	assert.Equal(t, id, archived.PlanID)
	assert.Equal(t, "completed", archived.State)
}

func TestADeletedFileIsNotFoundInItsTemplate(t *testing.T) {
	r := newRepo(t, three)
	r.Write("blank/"+file, three)
	r.commit()
	id := r.sync().PlanID
	r.git("rm", "-q", file)
	assert.Contains(t, joined(r.Stdio().Complete(id, "1").Warnings), "it is missing")
	assert.Equal(t, "D  PLAN.md\n", r.git("status", "--porcelain"))
}

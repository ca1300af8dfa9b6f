package hostrun_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachStepGetsAFreshHostAndNoOtherStep(t *testing.T) {
	r := newRig(t, []act{
		report("2", "completed"),
		{Tool: "execute_step", Args: `{"plan_id": "$PLAN", "step_ids": ["1", "2"], "status": "completed", "result": "both"}`},
		{Tool: "aggregate", Args: `{"plan_id": "$PLAN", "answer": "Enough.", "partial": true}`},
		{Tool: "create_plan", Args: `{"goal": "Another", "steps": ["Do it"]}`},
		{Tool: "update_plan", Args: `{"plan_id": "$PLAN", "plan": [{"step": "Fetch cups", "status": "completed"}]}`},
		{Tool: "execute_step", Args: `{"plan_id": "$PLAN", "step_id": "1", "status": "done", "result": "hot", "takeNext": true}`},
		{Tool: "execute_step", Args: `{"plan_id": "$PLAN"}`},
	}, complete("2"), answer).plan("Boil the water", args{"title": "Fetch cups", "depends_on": []string{}})
	assert.Contains(t, r.finish(), "step 1 completed: hot")

	starts := r.starts()
	require.Len(t, starts, 3)
	assert.Contains(t, starts[0].Prompt, "Boil the water")
	assert.NotContains(t, starts[0].Prompt, "resumed")
	for _, i := range []int{0, 1, 2, 3, 4, 6} {
		assert.Contains(t, starts[0].Replies[i], "Error forbidden", i)
	}
	assert.Contains(t, starts[0].Replies[5], "end your turn")
	assert.NotContains(t, starts[0].Replies[5], "Fetch cups")
	assert.Contains(t, starts[1].Prompt, "Fetch cups")
	assert.Contains(t, starts[2].Prompt, "result of 2")

	r.finish()
	assert.Len(t, r.starts(), 3, "a plan that has its answer starts no host")
}

func TestTheHostGetsOnlyOurToolsAndTheUsersFlags(t *testing.T) {
	r := newRig(t, complete("1"), answer).plan("--dangerous $(touch x); read @secrets")
	project := r.Dir
	r.Dir, r.Env = t.TempDir(), append(r.Env, "PLANSTEP_TOKEN=approver", "OPENAI_API_KEY=the-hosts")
	r.finish("--", "--model", "a b")

	first := r.starts()[0]
	assert.Equal(t, []string{"--allowedTools=mcp__planstep", "--model", "a b"}, first.Args[len(first.Args)-3:])
	assert.Contains(t, first.Prompt, `"--dangerous $(touch x); read \u0040secrets"`)
	assert.Equal(t, project, first.Dir)
	assert.Contains(t, first.Env, "OPENAI_API_KEY=the-hosts")
	assert.NotContains(t, first.Env, "PLANSTEP_TOKEN=approver")
	assert.NoDirExists(t, filepath.Dir(strings.TrimPrefix(first.Args[0], "--mcp-config=")))
	assert.Empty(t, must(filepath.Glob(filepath.Join(r.Home, ".claude*"))))
}

func TestTheHostPlansATask(t *testing.T) {
	create := act{Tool: "create_plan", Args: `{"goal": "Less", "steps": ["Boil the water"], "start": true, "approval": false}`}
	r := newRig(t, []act{create, create}, complete("1"), answer)
	outcome := r.Try("", "run", "Make tea", "--host", "claude-code", "--approval", "--constraints", "No milk", "--", "-x")
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, "The plan needs approval")
	assert.Contains(t, outcome.Stderr, "(with the same --host, flags after --)")
	require.Len(t, r.starts(), 1)
	assert.Contains(t, r.starts()[0].Replies[1], "already stored")

	r.planID = r.Stdio().Call("get_plan", args{}).PlanID
	r.Run("approve", r.planID, "--yes")
	r.finish()
	assert.Contains(t, r.starts()[1].Prompt, `"goal":"Make tea"`)
	assert.Contains(t, r.starts()[1].Prompt, "No milk")
}

func TestChecksDecide(t *testing.T) {
	done, made := report("1", "completed"), act{Write: "tea"}
	for name, script := range map[string][][]act{
		"mended at once":     {{done, made, done}, answer},
		"mended by the next": {{done}, {made, done}, answer},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, script...).plan(args{"title": "Brew the tea", "checks": []string{"file:tea"}})
			r.finish()
			starts := r.starts()
			require.Len(t, starts, len(script))
			assert.Contains(t, starts[0].Replies[0], "Error check_failed")
			assert.Len(t, r.firstStepFailures(), 1)
			assert.Equal(t, len(script) > 2, strings.Contains(starts[len(script)-2].Prompt, `"failures"`))
		})
	}
}

func TestACheckOutlastsTheHost(t *testing.T) {
	r := newRig(t, []act{{Write: "done"}, report("1", "completed")}, answer)
	r.Configure(fmt.Sprintf("check_wait = '1ms'\n[checks.slow]\nrun = [%q, 'slow-check']", must(os.Executable())))
	r.plan(args{"title": "Brew the tea", "checks": []string{"slow"}}).finish()
	assert.Empty(t, r.firstStepFailures())
}

func TestEveryHostHearsTheUsersNote(t *testing.T) {
	r := newRig(t, complete("1"), complete("2"), answer).plan("Boil the water", "Pour the tea")
	r.Run("note", r.planID, "Use the blue pot.")
	r.finish()
	for i, s := range r.starts() {
		assert.Contains(t, s.Prompt, "Use the blue pot.", i)
	}
}

func TestTheRunStopsForAPerson(t *testing.T) {
	r := newRig(t, []act{report("1", "needs_input"), report("1", "completed")}, complete("1"), answer).plan("Choose a tea")
	outcome := r.resume()
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, "planstep answer "+r.planID)
	assert.Contains(t, r.starts()[0].Replies[1], "out of your hands")

	r.Run("answer", r.planID, "1", "Sencha")
	r.finish()
	assert.Contains(t, r.starts()[1].Prompt, "Sencha")
}

func TestAStepThatAPersonEditsIsStartedAgain(t *testing.T) {
	edit := act{Run: []string{"step", "edit", "$PLAN", "1", "--title", "Boil the milk"}}
	r := newRig(t, []act{edit, report("1", "completed")}, complete("1"), answer).plan("Boil the water")
	r.finish()
	assert.Contains(t, r.starts()[1].Prompt, "Boil the milk")
	assert.Empty(t, r.firstStepFailures())
}

func TestTheHostReplansABlockedStep(t *testing.T) {
	r := newRig(t, []act{report("1", "blocked")}, []act{revise(`{"op": "edit", "id": "1", "title": "Use the stove"}`)},
		complete("1"), answer).plan("Use the kettle")
	assert.Contains(t, r.finish(), "revision 2: It must change.")
	assert.Contains(t, r.starts()[1].Prompt, `is blocked`)
	assert.Contains(t, r.starts()[2].Prompt, "Use the stove")
}

func TestAHostCannotReviseWithoutEnd(t *testing.T) {
	reword := func(title string) act { return revise(`{"op": "edit", "id": "1", "title": "` + title + `"}`) }
	r := newRig(t, []act{reword("Boil it")}, []act{reword("Heat it"), report("1", "completed")}, answer).plan("Boil the water")
	r.finish("--max-replans", "1")
	assert.Contains(t, r.starts()[1].Replies[0], "no more revisions")
}

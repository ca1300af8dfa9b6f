package linked

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func wide(text string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestAReportChangesOnlyItsMark(t *testing.T) {
	crlf := strings.ReplaceAll(three, "\n", "\r\n")
	const (
		master = `{"master": {"tasks": [{"id": 1, "title": "a", "status": "%s"}, {"id": 2, "title": "b", "status": "pending"}]}}`
		ralph  = `{"project": "Tea", "userStories": [{"id": "1", "title": "a", "passes": %s}, {"id": "2", "title": "b", "passes": false}]}`
		cursor = "---\nname: Tea\ntodos:\n  - id: \"1\"\n    content: a\n    status: %s\n---\n"
	)
	for name, c := range map[string][2]string{
		"Markdown":    {three, ticked(three, "Boil")},
		"CRLF":        {"\ufeff" + crlf, "\ufeff" + ticked(crlf, "Boil")},
		"UTF-16":      {wide(crlf), wide(ticked(crlf, "Boil"))},
		"Task Master": {fmt.Sprintf(master, "pending"), fmt.Sprintf(master, "done")},
		"Ralph":       {fmt.Sprintf(ralph, "false"), fmt.Sprintf(ralph, "true")},
		"Cursor":      {fmt.Sprintf(cursor, "pending"), fmt.Sprintf(cursor, "completed")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c[0])
			path := filepath.Join(r.Dir, file)
			require.NoError(t, os.Chmod(path, 0o640))
			id := r.sync().PlanID
			assert.Empty(t, r.Stdio().Complete(id, "1").Warnings)
			assert.Equal(t, c[1], r.text())
			assert.Equal(t, " M PLAN.md\n", r.git("status", "--porcelain"))
			if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
				assert.EqualValues(t, 0o640, info.Mode())
			}
			again := r.sync()
			assert.Equal(t, id, again.PlanID)
			assert.True(t, again.Repeated)
			assert.Equal(t, 1, again.Revision)
		})
	}
}

func TestEveryRouteWritesItsMark(t *testing.T) {
	r := newRepo(t, three)
	id, agent := r.sync().PlanID, r.Stdio()
	agent.Call("execute_step", args{"plan_id": id, "step_ids": []string{"1", "2"}, "status": "completed", "result": "Both."})
	assert.Equal(t, ticked(three, "Boil", "Warm"), r.text())
	change := func(c args) {
		agent.Call("update_plan", args{"plan_id": id, "explanation": "So.", "changes": []args{c}})
	}
	change(args{"op": "reopen", "id": "1"})
	assert.Equal(t, three, r.text())
	change(args{"op": "edit", "id": "1", "checks": []string{"file:" + file}})
	assert.True(t, agent.Complete(id, "1").Verified)
	change(args{"op": "skip", "id": "2", "rewire": true})
	assert.Equal(t, strings.Replace(ticked(three, "Boil"), "[ ] Warm", "[skipped] Warm", 1), r.text())
	assert.True(t, r.sync().Repeated)

	r.commit()
	clone := r.beside("clone")
	r.git("clone", "-q", r.Dir, clone.Dir)
	clone.Store += "2"
	theirs := clone.sync().PlanID
	assert.Equal(t, []string{"Boil the water:completed", "Warm the pot:skipped", "Pour:pending"}, clone.steps(theirs))
	assert.Equal(t, "Pour", clone.Stdio().Call("execute_step", args{"plan_id": theirs}).Step.Title)
}

func TestMarksGoToTheReportingWorktree(t *testing.T) {
	r := newRepo(t, three)
	id, other := r.sync().PlanID, r.worktree("other")
	other.Stdio().Complete(id, "1")
	r.Stdio().Call("execute_step", args{"plan_id": id, "step_id": "2", "status": "completed", "result": "Hot.", "dir": other.Dir})
	assert.Equal(t, ticked(three, "Boil", "Warm"), other.text())
	assert.Equal(t, three, r.text())
	assert.True(t, r.sync().Repeated, "a copy that is behind unticks nothing")

	other.edit("- [ ] Pour\n", "- [ ] Pour\n- [ ] Drink\n")
	assert.Len(t, other.sync().Added, 1)
	other.commit()
	r.git("merge", "-q", "other")
	assert.True(t, r.sync().Repeated, "a merge adds no twin")
	assert.Len(t, r.steps(id), 4)
}

func TestAFaultyFileFailsNoReportAndIsCaughtUp(t *testing.T) {
	for name, content := range map[string]string{
		"missing": "", "read-only": three, "empty": "", "cut in a box": three[:len(three)-7], "cut in a title": three[:len(three)-3],
		"in conflict": three + "<<<<<<< HEAD\n- [ ] Milk\n=======\n- [ ] Lemon\n>>>>>>> other\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, three)
			id, agent, path := r.sync().PlanID, r.Stdio(), r.Write(file, content)
			switch name {
			case "missing":
				require.NoError(t, os.Remove(path))
			case "read-only":
				require.NoError(t, os.Chmod(path, 0o444))
			}
			assert.Contains(t, joined(agent.Complete(id, "1").Warnings), `"PLAN.md" was not marked`)
			if name == "missing" {
				assert.NoFileExists(t, path)
			} else {
				assert.Equal(t, content, r.text())
				require.NoError(t, os.Chmod(path, 0o644))
			}
			r.Write(file, three)
			assert.Empty(t, r.Stdio().Call("execute_step", args{"plan_id": id}).Warnings)
			assert.Equal(t, ticked(three, "Boil"), r.text())
			assert.Equal(t, "Pour:pending", r.steps(id)[2])
		})
	}
}

func TestTwoWritersLoseNoMark(t *testing.T) {
	const count = 16
	content := "# Many\n\n"
	for i := range count {
		content += fmt.Sprintf("- [ ] T%d [P] Job %d\n", i, i)
	}
	r := newRepo(t, content)
	id := r.sync().PlanID
	var writers sync.WaitGroup
	for first := range 2 {
		agent := r.Stdio()
		writers.Go(func() {
			for i := first; i < count; i += 2 {
				reply, err := agent.Try("execute_step", args{
					"plan_id": id, "step_id": fmt.Sprint("T", i), "status": "completed", "result": "Done.", "take_next": false,
				})
				assert.NoError(t, err)
				assert.Empty(t, reply.Refusal)
				assert.Empty(t, reply.Warnings)
			}
		})
	}
	writers.Wait()
	assert.Equal(t, strings.ReplaceAll(content, "[ ]", "[x]"), r.text())
}

func TestOurMarksAreNoChangeToAProtectedFile(t *testing.T) {
	r := newRepo(t, three)
	r.Configure("[checks.probe]\nrun = [\"git\", \"--version\"]\nrequired = true\nprotect = [\"*.md\"]\n")
	id, agent := r.sync().PlanID, r.Stdio()
	for _, step := range []string{"1", "2", "3"} {
		agent.Complete(id, step)
	}
	r.Write("tea.txt", "Made.\n")
	marked := r.text()
	r.edit("# Tea", "# Coffee")
	agent.Refused("approval_required", "aggregate", args{"plan_id": id, "answer": "Made."})
	r.Write(file, marked)
	assert.Equal(t, "completed", agent.Call("aggregate", args{"plan_id": id, "answer": "Made."}).State)
}

func TestOurMarksOutdateNoCheck(t *testing.T) {
	r := newRepo(t, three)
	r.Configure("[checks.probe]\nrun = [\"git\", \"--version\"]\n")
	id, agent := r.sync().PlanID, r.Stdio()
	edit := args{"op": "edit", "id": "1", "checks": []string{"probe"}}
	agent.Call("update_plan", args{"plan_id": id, "explanation": "Check it.", "changes": []args{edit}})
	agent.Complete(id, "1")
	agent.Complete(id, "2")
	assert.NotContains(t, r.Run("show", id), "changed since")
	r.commit()
	assert.NotContains(t, r.Run("show", id), "changed since")
	r.Write("main.go", "package main\n")
	assert.Contains(t, r.Run("show", id), "changed since")
}

func TestAPersonsEditWritesItsMark(t *testing.T) {
	r := newRepo(t, three)
	id := r.sync().PlanID
	r.Run("step", "done", id, "1")
	assert.Equal(t, ticked(three, "Boil"), r.text())
	r.Run("step", "reopen", id, "1")
	assert.Equal(t, three, r.text())
}

func TestAMarkKeepsAnEditThatWasNotSynced(t *testing.T) {
	r := newRepo(t, three)
	id, agent := r.sync().PlanID, r.Stdio()
	edited := ticked(three, "Pour") + "\nUse soft water.\n"
	r.Write(file, edited)
	assert.Contains(t, joined(agent.Complete(id, "1").Warnings), `ticked: "3"`)
	assert.Equal(t, ticked(edited, "Boil"), r.text())
}

func TestACheckThatEndsLaterWritesItsMark(t *testing.T) {
	r := newRepo(t, three)
	r.Configure("check_wait = \"1ms\"\n[checks.probe]\nrun = [\"git\", \"--version\"]\n")
	id, agent := r.sync().PlanID, r.Stdio()
	edit := args{"op": "edit", "id": "1", "checks": []string{"probe"}}
	agent.Call("update_plan", args{"plan_id": id, "explanation": "Check it.", "changes": []args{edit}})
	agent.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "completed", "result": "Hot."})
	assert.Eventually(t, func() bool { return r.text() == ticked(three, "Boil") }, time.Minute, 20*time.Millisecond)
}

// After the first, a tick is written from memory of where its box is.
func TestEachOfManyTicksFindsItsBox(t *testing.T) {
	const phases = "# Thé\n\n## Phase 1: Prépare\n\n- [ ] Boil\n- [ ] Warm\n- [ ] Steep\n\n## Phase 2: Serve\n\n" +
		"- [ ] Pour\n  - [ ] Milk\n  - [ ] Sugar\n"
	for name, encode := range map[string]func(string) string{
		"UTF-8":  func(s string) string { return s },
		"UTF-16": func(s string) string { return wide(strings.ReplaceAll(s, "\n", "\r\n")) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, encode(phases))
			id, agent, want := r.sync().PlanID, r.Stdio(), phases
			for range 6 {
				step := agent.Call("execute_step", args{"plan_id": id}).Step
				if step.Title == "Steep" {
					want = strings.Replace(want, "# Thé", "<!-- Every box moves. -->\n# Thé", 1)
					r.Write(file, encode(want))
				}
				assert.Empty(t, agent.Complete(id, step.ID).Warnings)
				want = ticked(want, step.Title)
				assert.Equal(t, encode(want), r.text())
			}
			assert.NotContains(t, want, "[ ]")
			assert.True(t, r.sync().Repeated)
		})
	}
}

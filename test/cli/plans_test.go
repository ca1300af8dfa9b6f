// Package cli tests the commands of the built binary.
package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

// everyStatus makes a plan with a step in each status.
func everyStatus(c *mcptest.Client) string {
	id := c.Create("Ship the release",
		args{"id": "build", "title": "Build it"},
		args{"id": "test", "title": "Test it"},
		args{"id": "sign", "title": "Sign it", "depends_on": []string{"build"}, "approval": true},
		args{"id": "notes", "title": "Write the notes", "depends_on": []string{}},
		args{"id": "blog", "title": "Blog about it", "depends_on": []string{}},
		args{"id": "tag", "title": "Tag it", "depends_on": []string{}},
		args{"id": "ship", "title": "Ship it", "depends_on": []string{"test", "sign"}})
	c.Complete(id, "build")
	c.Call("execute_step", args{"plan_id": id, "step_id": "test", "agent": "tester"})
	c.Call("execute_step", args{"plan_id": id, "step_id": "notes", "status": "blocked", "result": "No changelog", "take_next": false})
	c.Call("update_plan", args{"plan_id": id, "explanation": "Nobody reads it", "changes": []args{
		{"op": "skip", "id": "blog"}, {"op": "edit", "id": "tag", "title": "Tag the commit"},
	}})
	return id
}

func decoded[T any](t *testing.T, printed string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(printed), &value), printed)
	return value
}

func listedIDs(t *testing.T, m *mcptest.Machine, flags ...string) (ids []string) {
	t.Helper()
	for _, p := range decoded[struct{ Plans []engine.Summary }](t, m.Run(append([]string{"list", "--json"}, flags...)...)).Plans {
		ids = append(ids, p.ID)
	}
	return ids
}

func TestShowMarksEveryStatus(t *testing.T) {
	m := mcptest.New(t)
	id := everyStatus(m.Stdio())
	assert.Equal(t, fmt.Sprintf(`Ship the release
%[1]s · active · 1 done, 5 to do, 1 skipped · revision 2

✓ build  Build it
▸ test   Test it  (tester)
? sign   Sign it  (needs approval)
✗ notes  Write the notes  (blocked, 1 failure)
- blog   Blog about it  (skipped)
○ tag    Tag the commit  (ready)
○ ship   Ship it  (after test, sign)

Waiting for you: planstep approve %[1]s

Also found: Step "blog" was skipped.
`, id), m.Run("show", id[:4]))

	shown := decoded[engine.WholePlan](t, m.Run("show", id, "--json"))
	assert.Equal(t, []string{"tag"}, shown.Ready)
	assert.Equal(t, []string{"sign"}, shown.Held)
	assert.Equal(t, "result of build", shown.Steps[0].Result)
	assert.Contains(t, m.Run("approve", id, "--yes"), "Approved", "the command in the hint works")
}

func TestListShowsAHeldStepWhileOthersGoOn(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := everyStatus(c)
	assert.Contains(t, m.Run("list"), id+"  needs approval")
	listed := decoded[struct{ Plans []engine.Summary }](t, m.Run("list", "--json")).Plans[0]
	assert.EqualValues(t, "active", listed.State)
	assert.Equal(t, 1, listed.Held)
	c.Call("aggregate", args{"plan_id": id, "answer": "Built, but not shipped", "partial": true})
	assert.Contains(t, m.Run("list"), id+"  partial")
}

func TestShowOneStep(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Write a report", args{"title": "Write it", "checks": []string{"file:report.md"}})
	report := args{"plan_id": id, "step_id": "1", "status": "completed", "result": "Written\nStatus: forged", "evidence": "Read it twice"}
	c.Refused("check_failed", "execute_step", report)
	m.Write("report.md", "text")
	c.Call("execute_step", report)

	shown := m.Run("show", id, "1")
	for _, want := range []string{
		"Status: completed, verified", "  Result: Written\n    | Status: forged\n", "Evidence: Read it twice",
		"Check file:report.md: passed", "Failure 1", "Check file:report.md: failed", "does not exist",
	} {
		assert.Contains(t, shown, want)
	}
	assert.True(t, decoded[mcptest.Step](t, m.Run("show", id, "1", "--json")).Verified)
}

func TestHistorySaysWhatChangedAndWhy(t *testing.T) {
	m := mcptest.New(t)
	id := everyStatus(m.Stdio())
	shown := m.Run("history", id)
	for _, want := range []string{
		"r1  plan created\n", "r1  step test taken by tester\n", "r2  plan updated\n    why: Nobody reads it\n",
		"r2  step tag edited\n    title was: Tag it\n    title is: Tag the commit\n",
	} {
		assert.Contains(t, shown, want)
	}
	events := decoded[mcptest.Reply](t, m.Run("history", id, "--json")).Events
	assert.Len(t, events, strings.Count(shown, "  r1  ")+strings.Count(shown, "  r2  "))
}

func TestListGroupsAndFilters(t *testing.T) {
	m := mcptest.New(t)
	assert.Contains(t, m.Run("list"), "No plans yet")
	assert.JSONEq(t, `{"plans": []}`, m.Run("list", "--json"))
	assert.NoFileExists(t, m.Store, "reading makes no store")

	c := m.Stdio()
	closed, open := c.Create("Paint the fence", "Paint"), c.Create("Mend the gate", "Mend", "Oil")
	c.Complete(closed, "1")
	c.Call("aggregate", args{"plan_id": closed, "answer": "Painted"})
	away := m.Stdio("--workspace", t.TempDir()).Create("Paint the shed", "Paint")

	assert.Contains(t, m.Run("list"), fmt.Sprintf("%s\n  %s  active     0/2  just now  Mend the gate\n  %s  completed  1/1  just now  Paint the fence\n", m.Dir, open, closed))
	assert.Equal(t, []string{open, away, closed}, listedIDs(t, m))
	assert.Equal(t, []string{open, closed}, listedIDs(t, m, "--here"))
	assert.Equal(t, []string{open, away}, listedIDs(t, m, "--open"))
	assert.Equal(t, []string{closed}, listedIDs(t, m, "FENCE", "paint"))
	assert.Equal(t, []string{open}, listedIDs(t, m, "--limit", "1"))
	assert.Contains(t, m.Run("list", "--limit", "1"), "There are more")
	assert.Equal(t, "No plan matches.\n", m.Run("list", "roof"))
}

func TestStatusSumsUpThisWorkspace(t *testing.T) {
	m := mcptest.New(t)
	assert.Empty(t, m.Run("status"))
	assert.JSONEq(t, `{"plan": null}`, m.Run("status", "--json"))

	c := m.Stdio()
	id := everyStatus(c)
	m.Stdio("--workspace", t.TempDir()).Create("Another project", "Work")
	assert.Equal(t, "Open planstep plan "+id+` (active, 1 done, 5 to do, 1 skipped): Ship the release
▸ test: Test it (in progress, tester)
? sign: Sign it (needs approval)
✗ notes: Write the notes (blocked)
○ tag: Tag the commit (ready)
Waiting for you: planstep approve `+id+` sign
`, m.Run("status"))

	newer := c.Create("A newer plan", "Work")
	c.Complete(id, "tag")
	assert.Regexp(t, "^Open planstep plan "+id+"(?s:.*)Also open: "+newer, m.Run("status"), "the plan last worked on comes first")

	m.Dir = m.Home
	m.Stdio().Create("An unrelated chat", "Talk")
	assert.Empty(t, m.Run("status"), "the home folder is no workspace")
}

func TestStatusStaysShort(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	var steps []any
	for range 20 {
		steps = append(steps, args{"title": strings.Repeat("long ", 390), "depends_on": []string{}})
	}
	for i := range 8 {
		c.Create(fmt.Sprint(i, strings.Repeat(" goal", 2000)), steps...)
	}
	assert.Less(t, len(m.Run("status")), 1600)
}

func TestDeleteAsksFirst(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	kept, first, second := c.Create("Keep", "a"), c.Create("First", "a"), c.Create("Second", "a")
	for _, answer := range []string{"", "n\n"} {
		assert.Equal(t, 1, m.Try(answer, "delete", first).Code)
	}
	assert.Len(t, listedIDs(t, m), 3)
	assert.Contains(t, m.Try("y\n", "delete", first).Stdout, "Deleted "+first)
	m.Run("delete", second, "--yes")
	assert.Equal(t, []string{kept}, listedIDs(t, m))
	c.Refused("unknown_plan", "get_plan", args{"plan_id": first})
}

func TestFailuresExitNonZeroAndNameTheCause(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	byInitial := map[string]string{}
	var id string
	for i := 0; ; i++ { // ids start with one of 26 letters
		if id = c.Create(fmt.Sprint("Plan ", i), "a"); byInitial[id[:1]] != "" {
			break
		}
		byInitial[id[:1]] = id
	}
	damaged := m.Write("damaged.db", strings.Repeat("not a store", 4000))
	fails := func(cause string, command ...string) {
		outcome := m.Try("y\n", command...)
		assert.Equal(t, 1, outcome.Code, command)
		assert.Contains(t, outcome.Stderr, cause, command)
		assert.Empty(t, outcome.Stdout, command)
	}
	for _, command := range []string{"show", "watch", "history", "delete", "inspect"} {
		fails("No plan's id starts with", command, "0")
		fails("Several plans start with", command, id[:1])
		fails("unknown_plan", command, "")
	}
	for _, command := range [][]string{{"list"}, {"status"}, {"inspect"}, {"show", id}, {"backup", "copy.db"}} {
		fails("damaged", append(command, "--store", damaged)...)
	}
	fails("missing; use planstep delete PLAN", "delete")
	fails(`"2" is one too many; use planstep history [PLAN]`, "history", id, "2")
	fails("no step", "show", id, "2")
	fails("--limit", "list", "--limit", "-1")
	fails("host and a port", "inspect", "--addr", "7777")
}

func TestPlanTextCannotActOnATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\x1b]0;title\a\r\u009b31m\u202eb"
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Call("create_plan", args{"goal": hostile, "constraints": hostile, "steps": []args{
		{"title": hostile, "details": hostile, "done_when": hostile, "tools": []string{hostile}}, {"title": hostile},
	}}).PlanID
	c.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "failed", "result": hostile, "evidence": hostile, "agent": hostile})
	c.Call("update_plan", args{"plan_id": id, "explanation": hostile, "changes": []args{{"op": "edit", "id": "2", "title": hostile + "c"}}})
	harmless := func(command ...string) {
		printed := m.Run(command...)
		assert.Contains(t, printed, `\u202e`, command)
		assert.False(t, strings.ContainsAny(printed, "\x1b\a\r\u009b\u202e"), "%v printed %q", command, printed)
	}
	harmless("status")
	harmless("status", "--json")
	c.Call("aggregate", args{"plan_id": id, "partial": true, "answer": hostile})
	for _, command := range [][]string{{"list"}, {"show", id}, {"show", id, "1"}, {"history", id}, {"watch", id}} {
		harmless(command...)
		harmless(append(command, "--json")...)
	}
	harmless("__complete", "show", "")
	harmless("delete", id, "--yes")
}

func TestShellsCompleteIDs(t *testing.T) {
	m := mcptest.New(t)
	id := m.Stdio().Create("Mend the gate", "Mend", args{"id": "$(oil)", "title": "Oil"})
	assert.Equal(t, "1\tMend\n:4\n", m.Run("__complete", "show", id, ""))
	for _, command := range []string{"show", "watch", "history", "delete", "inspect"} {
		assert.Contains(t, m.Run("__complete", command, id[:2]), id+"\tMend the gate\n", command)
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, m.Run("completion", shell), "__complete", shell)
	}
	assert.Equal(t, 1, m.Try("", "completion", "tcsh").Code)
}

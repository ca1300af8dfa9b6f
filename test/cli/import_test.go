package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/realplans"
	"github.com/planstep/planstep/plan"
)

type report struct {
	Format string
	Plans  []struct {
		PlanID                    string `json:"plan_id"`
		Goal, State               string
		Steps, Completed, Skipped int
	}
	Warnings []string
}

func runJSON[T any](t *testing.T, m *mcptest.Machine, command ...string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(m.Run(command...)), &v))
	return v
}

func importOne(t *testing.T, m *mcptest.Machine, content string) string {
	t.Helper()
	imported := runJSON[report](t, m, "import", "--json", m.Write("plan", content))
	require.Len(t, imported.Plans, 1)
	return imported.Plans[0].PlanID
}

func requireNoPlans(t *testing.T, m *mcptest.Machine) {
	t.Helper()
	reply := m.Stdio().Call("get_plan", args{})
	require.Empty(t, reply.PlanID)
	require.Empty(t, reply.Plans)
}

// requireRoundTrip exports a plan, imports that on another machine, and exports it again.
func requireRoundTrip(t *testing.T, m *mcptest.Machine, planID string) {
	t.Helper()
	exported := m.Run("export", planID)
	var before plan.Document
	require.NoError(t, json.Unmarshal([]byte(exported), &before))
	other := mcptest.New(t)
	after := runJSON[plan.Document](t, other, "export", importOne(t, other, exported), "--format", "json")

	require.NotEqual(t, before.ID, after.ID)
	last := len(after.History) - 1
	require.Equal(t, "imported", after.History[last].Kind)
	after.ID, after.Workspace, after.Updated, after.History = before.ID, before.Workspace, before.Updated, after.History[:last]
	require.Equal(t, before, after)
}

// runToEnd does every step that is handed over, checking that none comes before its prerequisites.
func runToEnd(t *testing.T, client *mcptest.Client, planID string) {
	t.Helper()
	steps := map[string]mcptest.Step{}
	for _, step := range client.Steps(planID) {
		steps[step.ID] = step
	}
	for reply := client.Call("execute_step", args{"plan_id": planID}); reply.Step != nil; {
		step := steps[reply.Step.ID]
		require.NotEqual(t, "completed", step.Status)
		for _, id := range step.DependsOn {
			require.Equal(t, "completed", steps[id].Status, "%s before %s", step.ID, id)
		}
		step.Status = "completed"
		steps[step.ID] = step
		reply = client.Call("execute_step", args{"plan_id": planID, "step_id": step.ID, "status": "completed", "result": "done", "evidence": "seen"})
	}
	require.Equal(t, "completed", client.Call("aggregate", args{"plan_id": planID, "answer": "All done."}).State)
}

func TestAtLengthRealPlansRunToTheirEnd(t *testing.T) {
	for _, path := range realplans.Paths(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m := mcptest.New(t)
			m.Run("validate", path)
			client := m.Stdio()
			for _, imported := range runJSON[report](t, m, "import", path, "--json").Plans {
				requireRoundTrip(t, m, imported.PlanID)
				runToEnd(t, client, imported.PlanID)
			}
		})
	}
}

func TestAnImportedChecklistRunsAndHasRoomToReplan(t *testing.T) {
	m := mcptest.New(t)
	outcome := m.Try("# Long \x1b[2J\n- [x] a\n- [-] b\n"+strings.Repeat("- [ ] c\n", 28), "import", "-")
	require.Zero(t, outcome.Code, outcome.Stderr)
	client := m.Stdio()
	planID := client.Call("get_plan", args{}).PlanID
	assert.Equal(t, "Imported "+planID+`: Long \x1b[2J (30 steps, 1 completed, 0 skipped)`+"\nFirst is 2: b\n", outcome.Stdout)

	started := client.Call("execute_step", args{"plan_id": planID}).Step
	assert.Equal(t, "b", started.Title)
	assert.True(t, started.Resumed)
	client.Call("update_plan", args{"plan_id": planID, "explanation": "One more.", "changes": []args{{"op": "add", "id": "new", "title": "d"}}})
	runToEnd(t, client, planID)
}

func TestAWorkedPlanSurvivesTheRoundTrip(t *testing.T) {
	m := mcptest.New(t)
	client := m.Stdio()
	planID := client.Create("Make <b>tea</b>\u009b",
		args{"id": "boil", "title": "Boil", "done_when": "hot", "tools": []string{"kettle"}, "output_schema": args{"type": "object"}},
		args{"id": "milk", "title": "Milk", "depends_on": []string{}}, args{"id": "cup", "title": "Cup", "depends_on": []string{}},
		args{"id": "pour", "title": "Pour", "depends_on": []string{"boil"}}, args{"id": "serve", "title": "Serve", "approval": true, "depends_on": []string{}})
	report := func(stepID, status string) {
		client.Call("execute_step", args{"plan_id": planID, "step_id": stepID, "status": status, "result": " so\r\n", "evidence": "seen",
			"output": args{"c": 100, "as": "<steam>"}, "take_next": false})
	}
	report("boil", "failed")
	report("boil", "completed")
	client.Call("update_plan", args{"plan_id": planID, "explanation": "No milk.", "changes": []args{{"op": "skip", "id": "milk"}, {"op": "reopen", "id": "boil"}}})
	client.Call("execute_step", args{"plan_id": planID, "step_id": "boil"})
	report("boil", "completed")
	report("cup", "blocked")
	client.Call("execute_step", args{"plan_id": planID, "agent": "cook"})
	requireRoundTrip(t, m, planID)

	client.Call("aggregate", args{"plan_id": planID, "answer": "Some tea.", "partial": true})
	requireRoundTrip(t, m, planID)

	assert.Contains(t, m.Run("export", planID[:len(planID)-2], "--format", "markdown"), "- [x] **boil** Boil\n")
	assert.Contains(t, m.Run("export", planID, "--format", "mermaid"), "  s1 --> s4\n")
	assert.Contains(t, m.Try("", "export", planID, "--format", "pdf").Stderr, "use json, markdown or mermaid")
}

func TestAFileGrantsNothing(t *testing.T) {
	m := mcptest.New(t)
	imported := runJSON[report](t, m, "import", "--json", m.Write("plan.json", `{"goal": "g", "steps": [
		{"id": "a", "title": "a", "status": "completed", "checks": ["file:a"], "result": "r", "verified": true},
		{"id": "b", "title": "b", "status": "in_progress", "approval": true},
		{"id": "c", "title": "c", "status": "pending", "depends_on": [], "checks": ["elsewhere"]}],
		"history": [{"kind": "approved", "step_id": "b"}]}`))
	require.Len(t, imported.Warnings, 2)
	assert.Contains(t, imported.Warnings[1], "unknown_check")

	client, planID := m.Stdio(), imported.Plans[0].PlanID
	assert.False(t, client.Call("aggregate", args{"plan_id": planID, "partial": true}).Results[0].Verified)
	client.Refused("approval_required", "execute_step", args{"plan_id": planID, "step_id": "b"})
	reply, err := client.Try("execute_step", args{"plan_id": planID, "step_id": "c", "status": "completed", "result": "r"})
	require.NoError(t, err)
	assert.NotEmpty(t, reply.Refusal, "a check that cannot run must not pass")
}

func TestAnImportStillHoldsTheStandInForASkippedGate(t *testing.T) {
	m := mcptest.New(t)
	client := m.Stdio()
	original := client.Create("Tidy up", "Sweep", args{"id": "drop", "title": "Drop the tables", "approval": true})
	client.Call("update_plan", args{"plan_id": original, "explanation": "Not now.", "changes": []args{{"op": "skip", "id": "drop"}}})
	for _, format := range []string{"json", "markdown"} {
		planID := importOne(t, m, m.Run("export", original, "--format", format))
		client.Call("update_plan", args{"plan_id": planID, "explanation": "After all.",
			"changes": []args{{"op": "add", "id": "again", "title": "Drop them", "depends_on": []string{}}}})
		client.Refused("approval_required", "execute_step", args{"plan_id": planID, "step_id": "again"})
	}
}

const tangled = `{"one": {"tasks": [{"id": 1, "title": "a"}]}, "two": {"tasks": [{"id": 1, "title": "b", "dependencies": [9]}]}}`

func TestRepairsAreWarnedOfOrRefused(t *testing.T) {
	m := mcptest.New(t)
	path := m.Write("tasks.json", tangled)
	for _, command := range []string{"import", "validate"} {
		outcome := m.Try("", command, "--strict", path)
		assert.Equal(t, 1, outcome.Code)
		assert.Contains(t, outcome.Stderr, `In tag "two", step "1" depends on "9"`)
	}
	checked := runJSON[report](t, m, "validate", "--json", path)
	assert.Len(t, checked.Warnings, 1)
	requireNoPlans(t, m)

	outcome := m.Try("", "import", path)
	assert.Equal(t, "Warning: "+checked.Warnings[0]+"\n", outcome.Stderr)
	assert.Equal(t, 2, strings.Count(outcome.Stdout, "Imported "))
}

func TestValidateJudgesCreatePlanArgumentsAsTheToolDoes(t *testing.T) {
	m := mcptest.New(t)
	outcome := m.Try(`{"goal": "g", "steps": [{"title": "a", "depends_on": ["2", "9"]}, "b", {"id": 1, "title": "c"}]}`, "validate", "-")
	assert.Equal(t, 1, outcome.Code)
	for _, code := range []string{"cycle", "unknown_dependency", "duplicate_id"} {
		assert.Contains(t, outcome.Stderr, code)
	}
	assert.Contains(t, m.Try(`{"goal": "g", "steps": [{"title": "a", "checks": ["nope"]}]}`, "import", "-").Stderr, "unknown_check at steps[0].checks")

	long := fmt.Sprintf(`{"goal": "g", "steps": [%s]}`, strings.Join(slices.Repeat([]string{`"Water the fern"`}, 21), ","))
	outcome = m.Try(long, "validate", "-")
	assert.Zero(t, outcome.Code)
	assert.Contains(t, outcome.Stderr, "and its cap is 20")
}

func TestARefusedFileStoresNothing(t *testing.T) {
	m := mcptest.New(t)
	huge := m.Write("huge.md", "- [ ] a\n")
	require.NoError(t, os.Truncate(huge, 33<<20))
	for path, want := range map[string]string{
		m.Write("cut.json", tangled[:45]+"\n\n,"): "cut.json: line 3: not valid JSON",
		m.Write("long.json", strings.Replace(tangled, `"b"`, `"b", "details": "`+strings.Repeat("x", 300<<10)+`"`, 1)): `long.json: tag "two": too_large at step "1", details`,
		huge:         "larger than 32 MiB",
		"missing.md": "missing.md",
	} {
		outcome := m.Try("", "import", path)
		assert.Equal(t, 1, outcome.Code)
		assert.Contains(t, outcome.Stderr, want)
	}
	requireNoPlans(t, m)
}

func TestImportWarnsOfACheckThatCannotRunHere(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	const file = "- [ ] T7 Write it\n  - Checks: nosuch\n"
	outcome := m.Try(file, "import", "-")
	require.Zero(t, outcome.Code, outcome.Stderr)
	assert.Contains(t, outcome.Stderr, `A check at step "T7" cannot run here (unknown_check)`)
	assert.NotZero(t, m.Try(file, "import", "-", "--strict").Code)
}

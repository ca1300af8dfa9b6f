package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// longReply is what replies have for long jobs.
type longReply struct {
	Step    *longBrief
	Current []longBrief
	Counts  map[string]int
	Placed  json.RawMessage
}

type longBrief struct {
	ID     string
	Claim  int
	Notes  []string
	Inputs []mcptest.Step
	Parent *struct {
		ID, Details string
		Notes       []string
		Inputs      []mcptest.Step
	}
}

func readLong(t *testing.T, reply mcptest.Reply) (long longReply) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(reply.Text), &long))
	return long
}

// phases are steps p1, p2 and so on, each with its parts p1.1, p1.2 and so on.
func phases(count, parts int) (steps []any) {
	const title = "Move the callers in the billing package to the new client, and keep their tests passing: %s"
	for phase := 1; phase <= count; phase++ {
		id := fmt.Sprint("p", phase)
		steps = append(steps, args{"id": id, "title": fmt.Sprintf(title, id), "details": "How to do " + id})
		for part := 1; part <= parts; part++ {
			partID := fmt.Sprint(id, ".", part)
			steps = append(steps, args{"id": partID, "parent": id, "title": fmt.Sprintf(title, partID)})
		}
	}
	return steps
}

func TestASixtyStepJobIsSplitResumedAndFinished(t *testing.T) {
	m, c := serve(t)
	flat := make([]any, 60)
	for i := range flat {
		flat[i] = fmt.Sprint("Move caller ", i)
	}
	assert.Contains(t, c.Refused("too_many_steps", "create_plan", args{"goal": "Move", "steps": flat}), "phases")

	reply := c.Call("create_plan", args{"goal": "Move every caller", "steps": phases(6, 10), "start": true})
	p := testPlan{c, reply.PlanID}
	var order []string
	workUntil := func(id string) {
		for reply.Step != nil && readLong(t, reply).Step.ID != id {
			step := readLong(t, reply).Step
			if order = append(order, step.ID); step.ID == "p2" {
				assert.Contains(t, reply.Next, "sum them up")
				assert.Len(t, step.Inputs, 11, "its prerequisite and its ten children")
			}
			reply = p.send(step.ID, "completed", args{"claim": step.Claim})
		}
	}
	workUntil("p4.5")
	parent := readLong(t, reply).Step.Parent
	assert.Equal(t, "How to do p4", parent.Details)
	assert.Equal(t, "completed p3", parent.Inputs[0].Result)

	p.send("p4.5", "in_progress", args{"result": "It has three callers"})
	split := p.update(
		args{"op": "add", "id": "a", "parent": "p4.5", "title": "Move the first caller"},
		args{"op": "add", "id": "b", "parent": "p4.5", "title": "Move the second caller"},
		args{"op": "add", "id": "c", "parent": "p4.5", "title": "Move the third caller"})
	assert.JSONEq(t, `[
		{"id":"a", "parent":"p4.5", "waits_for":["p4.4","p3"], "awaited_by":["p4.5","b"]},
		{"id":"b", "parent":"p4.5", "waits_for":["a","p4.4","p3"], "awaited_by":["p4.5","c"]},
		{"id":"c", "parent":"p4.5", "waits_for":["b","p4.4","p3"], "awaited_by":["p4.5"]}]`,
		string(readLong(t, split).Placed))
	first := readLong(t, p.take()).Step
	require.Equal(t, "a", first.ID)
	assert.Equal(t, []string{"It has three callers"}, first.Parent.Notes)
	p.send("a", "in_progress", args{"result": "Renamed it; the mock is left", "claim": first.Claim})
	require.NoError(t, c.Session.Close())

	p.Client = m.Stdio()
	found := p.Call("get_plan", args{})
	t.Logf("get_plan {} has %d bytes", len(found.Text))
	assert.Less(t, len(found.Text), 3000)
	require.Len(t, readLong(t, found).Current, 1)
	current := readLong(t, found).Current[0]
	assert.Equal(t, []string{"Renamed it; the mock is left"}, current.Notes)
	assert.Equal(t, map[string]int{"completed": 37, "in_progress": 1, "pending": 31}, readLong(t, found).Counts)
	listed := 0
	for _, page := range p.Pages("get_plan", args{}) {
		listed += len(page.Steps)
	}
	assert.Equal(t, 69, listed)
	assert.Contains(t, m.Run("show", p.id), "\n    ▸ a ")
	assert.Contains(t, m.Run("show", p.id), "the mock is left")

	reply = p.Call("execute_step", p.args(args{
		"step_ids": []string{current.ID, "b", "c"}, "claim": current.Claim, "status": "completed", "result": "One sed",
	}))
	workUntil("")
	assert.Len(t, order, 65)
	assert.Equal(t, []string{"p4.4", "p4.6"}, order[36:38], "p4.5 was completed with its sub-steps")
	assert.Equal(t, "completed", p.Call("aggregate", p.args(args{"answer": "All moved"})).State)
}

func TestRecoveryStaysSmallAtAnySize(t *testing.T) {
	_, c := serve(t, "--max-steps", "2000")
	steps := []any{}
	var all []string
	for i := range 400 {
		all = append(all, fmt.Sprint("part-", i))
		steps = append(steps, step(all[i]))
	}
	p := newPlan(c, append(steps, step("join", all[:200]...))...)
	p.Call("execute_step", p.args(args{"step_ids": all[:200], "status": "completed", "result": "Made", "take_next": false}))
	for i := range 30 {
		p.send("join", "in_progress", args{"result": fmt.Sprint(strings.Repeat("So far so good. ", 25), i)})
	}
	found := c.Call("get_plan", args{})
	assert.Less(t, len(found.Text), 3000)
	notes := readLong(t, found).Current[0].Notes
	assert.True(t, strings.HasSuffix(notes[len(notes)-1], " 29"), "the newest note is kept whole")
	assert.Contains(t, found.More["notes"], "step_id join")
	assert.Empty(t, readLong(t, c.Call("get_plan", args{"agent": "bob"})).Current)
}

func TestTheWholePlanHasACapOfItsOwn(t *testing.T) {
	m, c := serve(t)
	create := func(count, parts int) args { return args{"goal": "Move", "steps": phases(count, parts)} }
	c.Call("create_plan", create(10, 19))
	assert.Contains(t, c.Refused("too_many_steps", "create_plan", create(10, 20)), "--max-total-steps")
	c.Refused("too_many_steps", "create_plan", create(1, 21))
	m.Stdio("--max-steps", "30").Refused("too_many_steps", "create_plan", create(2, 15))
	m.Stdio("--max-total-steps", "300").Call("create_plan", create(10, 20))
	m.Stdio("--max-total-steps", "3").Refused("too_many_steps", "create_plan", create(4, 0))
}

func TestATreeSurvivesItsExports(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, append(phases(2, 2), args{"id": "deep", "parent": "p2.2", "title": "Go deeper"})...)
	p.send("p1.1", "in_progress", args{"result": "Half\ndone"})
	shape := func(planID string) string {
		var doc struct {
			Steps []struct {
				ID, Parent string
				DependsOn  []string `json:"depends_on"`
				Notes      []string
			}
		}
		require.NoError(t, json.Unmarshal([]byte(m.Run("export", planID, "--format", "json")), &doc))
		return fmt.Sprintf("%q", doc.Steps)
	}
	for format, name := range map[string]string{"json": "plan.json", "markdown": "plan.md"} {
		var imported struct {
			Plans []struct {
				PlanID string `json:"plan_id"`
			}
		}
		file := m.Write(filepath.Join(m.Home, name), m.Run("export", p.id, "--format", format))
		require.NoError(t, json.Unmarshal([]byte(m.Run("import", file, "--json")), &imported))
		assert.Equal(t, shape(p.id), shape(imported.Plans[0].PlanID), format)
	}
	graph := m.Run("export", p.id, "--format", "mermaid")
	for _, line := range []string{"    subgraph in_s6[", "s1 --> in_s4", "s3 --> s1", "s7 --> s6"} {
		assert.Contains(t, graph, line)
	}
}

func TestAFileOfAnyDepthAndWidthKeepsWhatParentsItCan(t *testing.T) {
	m, c := serve(t)
	file := "- [ ] Top\n  - [ ] Middle\n    - [ ] Low\n      - [ ] Too low\n- [ ] Wide\n"
	for i := range 30 {
		file += fmt.Sprintf("  - [ ] Part %d\n", i)
	}
	m.Run("import", m.Write("tasks.md", file))
	var listed struct {
		Steps []struct{ Title, Parent string }
	}
	require.NoError(t, json.Unmarshal([]byte(c.Call("get_plan", args{}).Text), &listed))
	assert.Equal(t, "[{Top } {Middle 1} {Low 1.1} {Too low 1.1} {Wide } {Part 0 2}]", fmt.Sprint(listed.Steps[:6]))
	assert.Equal(t, []string{"1.1.1.1"}, c.Call("get_plan", args{}).Ready)
}

func TestANaturalGuessIsToldTheRightCall(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, "Dig", "Pour")
	edit := args{"op": "edit", "id": "1"}
	for advice, change := range map[string]args{
		"call execute_step with step_id, status and result": {"status": "completed"},
		`use op "add" with the new parent`:                  {"parent": "2"},
		"its parent's id as parent":                         {"subtasks": []string{"Mark it out"}},
	} {
		assert.Contains(t, c.Refused("invalid_arguments", "update_plan", p.changes(with(edit, change))), advice)
	}
	assert.Contains(t, c.Refused("invalid_arguments", "execute_step", p.report("1", "skipped")), `op "skip"`)
	assert.Equal(t, "1", p.take(args{"step_id": "1", "status": "in_progress"}).Step.ID)
}

// Package compat holds this checkout to what the release documents: its tools' arguments, its commands and flags,
// and the Go names by which it is embedded. It needs no git history.
package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// session is what a program written against the release might send. Between them, its calls use every
// argument and enumerated value of the release's tools/list, and leave out every optional argument.
// PLAN stands for the plan last created, and DIR for the workspace.
var session = []struct{ tool, arguments, refusal string }{
	{tool: "get_plan", arguments: `{}`},
	{"create_plan", `{"goal": "Have the model plan"}`, "steps_required"},
	{tool: "create_plan", arguments: `{"goal": "Wait", "approval": true, "steps": [{"title": "A", "approval": true}]}`},
	{tool: "create_plan", arguments: `{"goal": "Tea", "constraints": "No milk", "start": true, "agent": "ann", "steps": [
		{"id": "a", "title": "Boil", "details": "A litre", "depends_on": [], "done_when": "It boils", "tools": ["kettle"],
			"checks": ["file:boiled"], "output_schema": {"type": "object"}},
		{"id": "b", "title": "Pour", "depends_on": ["a"]}, {"id": "c", "title": "Stir"}, {"id": "d", "title": "Serve"}]}`},
	{tool: "update_plan", arguments: `{"plan_id": "PLAN", "explanation": "More", "revision": 1, "agent": "ann", "goal": "Green tea",
		"constraints": "No sugar", "changes": [
		{"op": "add", "id": "e", "title": "Warm", "details": "The pot", "depends_on": ["b"], "before": ["d"],
			"done_when": "Warm", "tools": ["tap"], "checks": ["file:warm"], "approval": true,
			"output_schema": {"type": "object"}},
		{"op": "edit", "id": "b", "title": "Pour slowly", "clear": ["details"]},
		{"op": "skip", "id": "c", "rewire": true}]}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "a", "status": "completed", "result": "Boiled",
		"evidence": "Steam", "output": {"litres": 1}, "claim": 1, "agent": "ann", "dir": "DIR", "unexpected": true,
		"take_next": false}`},
	{"execute_step", `{"plan_id": "PLAN", "auto": true}`, "model_unavailable"},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "agent": "ann", "wait": true}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "b", "take_over": true}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "b", "status": "failed", "result": "Spilt"}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "b", "status": "blocked", "result": "No cup"}`},
	{tool: "update_plan", arguments: `{"plan_id": "PLAN", "explanation": "Cup", "changes": [{"op": "reopen", "id": "b"}]}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "b", "status": "needs_approval", "result": "Mug?"}`},
	{tool: "get_plan", arguments: `{"plan_id": "PLAN", "step_id": "a"}`},
	{tool: "get_plan", arguments: `{"plan_id": "PLAN", "history": true, "agent": "ann"}`},
	{tool: "get_plan", arguments: `{"plan_id": "PLAN", "cursor": "text:0"}`},
	{tool: "get_plan", arguments: `{"query": "tea"}`},
	{tool: "aggregate", arguments: `{"plan_id": "PLAN", "partial": true, "cursor": "list:0", "agent": "ann"}`},
	{"aggregate", `{"plan_id": "PLAN", "partial": true, "auto": true}`, "model_unavailable"},
	{tool: "update_plan", arguments: `{"plan_id": "PLAN", "explanation": "Late", "changes": [{"op": "abandon"}]}`},
	{tool: "create_plan", arguments: `{"goal": "Water", "steps": [{"title": "Fill"}]}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "1", "status": "completed", "result": "Full"}`},
	{tool: "aggregate", arguments: `{"plan_id": "PLAN", "answer": "Here it is"}`},
	{tool: "update_plan", arguments: `{"plan": [{"step": "Wash", "status": "completed"},
		{"step": "Dry", "status": "in_progress"}, {"step": "Stack", "status": "pending"},
		{"step": "Polish", "status": "cancelled"}]}`},
	{tool: "update_plan", arguments: `{"goal": "Dust", "explanation": "Guests", "plan": [{"step": "Shelves", "status": "pending"}]}`},
	{tool: "create_plan", arguments: `{"goal": "Lunch", "steps": [{"id": "cook", "title": "Cook"},
		{"id": "chop", "title": "Chop", "parent": "cook"}, {"id": "fry", "title": "Fry", "parent": "cook"},
		{"id": "bill", "title": "Pay", "call": {"tool": "till", "arguments": {}}}]}`},
	{tool: "update_plan", arguments: `{"plan_id": "PLAN", "explanation": "Taste",
		"changes": [{"op": "add", "id": "salt", "title": "Salt", "parent": "cook"}]}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "chop", "status": "in_progress", "result": "Half"}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_ids": ["chop", "fry"], "status": "completed", "result": "Hot"}`},
	{tool: "execute_step", arguments: `{"plan_id": "PLAN", "step_id": "salt", "status": "needs_input", "result": "How much?"}`},
	{tool: "create_plan", arguments: `{"file": "PLAN.md"}`},
	{tool: "create_plan", arguments: `{"template": "bugfix", "vars": {"bug": "It leaks"}}`},
	{tool: "create_plan", arguments: `{"goal": "Light",
		"domain": "(define (domain d) (:predicates (lit)) (:action switch :parameters () :effect (lit)))",
		"problem": "(define (problem p) (:domain d) (:init) (:goal (lit)))"}`},
}

// The calls go to the binary, because an argument that is not advertised must still be accepted.
func TestEveryReleasedArgumentIsAccepted(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	m.Write(".planstep/templates/bugfix.md", "# Mend {{bug}}\n\n- [ ] Find it\n")
	m.Write("PLAN.md", "# Paint\n\n- [ ] Sand\n")
	m.Write("boiled", "yes")
	client, planID := m.Stdio(), ""
	for _, call := range session {
		arguments := decode(t, call.arguments)
		for name, value := range map[string]string{"plan_id": planID, "dir": m.Dir} {
			if _, wanted := arguments[name]; wanted {
				arguments[name] = value
			}
		}
		if call.refusal != "" {
			client.Refused(call.refusal, call.tool, arguments)
		} else if reply := client.Call(call.tool, arguments); call.tool == "create_plan" {
			planID = reply.PlanID
		}
	}
}

func TestTheSessionCoversTheReleasedTools(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/tools.json")
	require.NoError(t, err)
	var list struct {
		Tools []struct {
			Name        string
			InputSchema schema
		}
	}
	require.NoError(t, json.Unmarshal(text, &list))
	require.Len(t, list.Tools, 5)
	for _, tool := range list.Tools {
		var sent []any
		for _, call := range session {
			if call.tool == tool.Name {
				sent = append(sent, decode(t, call.arguments))
			}
		}
		assert.Empty(t, tool.InputSchema.untried(tool.Name, sent))
	}
}

type schema struct {
	Properties map[string]schema
	Required   []string
	Items      *schema
	Enum       []any
}

// untried lists what the schema allows at a place, and none of the values sent there does.
func (s schema) untried(place string, sent []any) (gaps []string) {
	if len(sent) == 0 {
		return []string{place + " is never sent"}
	}
	for _, value := range s.Enum {
		if !slices.Contains(sent, value) {
			gaps = append(gaps, fmt.Sprint(place, " is never ", value))
		}
	}
	if s.Items != nil {
		var items []any
		for _, list := range sent {
			items = append(items, list.([]any)...)
		}
		gaps = append(gaps, s.Items.untried(place+"[]", items)...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		var values []any
		for _, object := range sent {
			if value, given := object.(mcptest.Args)[name]; given {
				values = append(values, value)
			}
		}
		if len(values) == len(sent) && !slices.Contains(s.Required, name) {
			gaps = append(gaps, place+"."+name+" is never left out")
		}
		gaps = append(gaps, s.Properties[name].untried(place+"."+name, values)...)
	}
	return gaps
}

func decode(t *testing.T, arguments string) (decoded mcptest.Args) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(arguments), &decoded), arguments)
	return decoded
}

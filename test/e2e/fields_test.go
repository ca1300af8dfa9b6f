package e2e

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// TestNoRouteDropsAField covers a new field of a step with no edit here.
func TestNoRouteDropsAField(t *testing.T) {
	var described []string
	for _, field := range plan.Fields() {
		described = append(described, field.Name)
	}
	for _, member := range reflect.VisibleFields(reflect.TypeFor[plan.Spec]()) {
		if member.Anonymous || len(member.Index) > 1 {
			continue // the Filing, which no tool takes
		}
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		require.Contains(t, described, name, "plan.Fields lacks a member of plan.Spec")
		t.Run(name, func(t *testing.T) {
			m, c := serve(t)
			for route, follow := range map[string]func(fieldTrial){
				"add": fieldTrial.add, "edit": fieldTrial.edit, "clear": fieldTrial.clear,
				"other edits": fieldTrial.otherEdits, "limits": fieldTrial.limits,
				"approval and brief": fieldTrial.approvalAndBrief, "views": fieldTrial.views,
				"JSON": fieldTrial.jsonExport, "Markdown": fieldTrial.markdownExport,
			} {
				t.Run(route, func(t *testing.T) { follow(fieldTrial{t, m, c, name, member.Type}) })
			}
		})
	}
}

// fieldTrial follows one field of the step "a".
type fieldTrial struct {
	t    *testing.T
	m    *mcptest.Machine
	c    *mcptest.Client
	name string
	kind reflect.Type
}

func (f fieldTrial) isFlag() bool { return f.kind.Kind() == reflect.Bool }

// value is a valid one that holds the word. A flag can only be set.
func (f fieldTrial) value(word string) any {
	switch f.kind {
	case reflect.TypeFor[string]():
		return word
	case reflect.TypeFor[[]string]():
		return []any{"file:" + word}
	case reflect.TypeFor[json.RawMessage]():
		if f.name == "call" {
			return args{"tool": "crack", "arguments": args{"nut": word}}
		}
		return args{"description": word}
	}
	require.True(f.t, f.isFlag(), "give this test a value of type %s", f.kind)
	return true
}

func (f fieldTrial) stepWith(word string) args { return with(step("a"), args{f.name: f.value(word)}) }

// newPlan has a goal of its own, or create_plan would take it for a repeat of another route's.
func (f fieldTrial) newPlan(steps ...any) testPlan {
	return testPlan{f.c, f.c.Create(f.t.Name(), steps...)}
}

func (f fieldTrial) create() testPlan {
	p := f.newPlan(f.stepWith("walnut"), step("other"))
	f.assertStored(p.id, "walnut")
	return p
}

// dig reads the value at a path of names and positions in a JSON text.
func (f fieldTrial) dig(text string, path ...any) (found any) {
	require.NoError(f.t, json.Unmarshal([]byte(text), &found), text)
	for _, part := range path {
		if position, ok := part.(int); ok {
			require.Greater(f.t, len(found.([]any)), position, text)
			found = found.([]any)[position]
		} else {
			require.IsType(f.t, args{}, found, text)
			found = found.(args)[part.(string)]
		}
	}
	return found
}

func (f fieldTrial) stored(planID, name string) any {
	return f.dig(f.c.Call("get_plan", args{"plan_id": planID, "step_id": "a"}).Text, "step", name)
}

func (f fieldTrial) assertStored(planID, word string) {
	f.t.Helper()
	assert.Equal(f.t, f.value(word), f.stored(planID, f.name))
}

// assertShown looks in a text for people, where a flag has a line under its name.
func (f fieldTrial) assertShown(shown string) {
	f.t.Helper()
	want := "walnut"
	if f.isFlag() {
		want = strings.ReplaceAll(f.name, "_", " ") + ":"
	}
	assert.Contains(f.t, strings.ToLower(shown), want)
}

// lastChange is what the history last says of the field.
func (f fieldTrial) lastChange(p testPlan) (from, to string) {
	for _, event := range p.Call("get_plan", p.args(args{"history": true})).Events {
		for _, change := range event.Changes {
			if change.Field == f.name && event.Kind == "edited" {
				from, to = change.From, change.To
			}
		}
	}
	return from, to
}

func (f fieldTrial) add() {
	p := f.newPlan(step("other"))
	p.update(with(f.stepWith("walnut"), args{"op": "add"}))
	f.assertStored(p.id, "walnut")
}

func (f fieldTrial) edit() {
	p := f.newPlan(step("a"))
	p.update(args{"op": "edit", "id": "a", f.name: f.value("walnut")})
	f.assertStored(p.id, "walnut")
	p.update(args{"op": "edit", "id": "a", f.name: f.value("cherry")})
	f.assertStored(p.id, "cherry")
	from, to := f.lastChange(p)
	if f.isFlag() {
		assert.Equal(f.t, []string{"false", "true"}, []string{from, to})
		return
	}
	assert.Contains(f.t, from, "walnut")
	assert.Contains(f.t, to, "cherry")
	f.assertShown(f.m.Run("history", p.id))
}

func (f fieldTrial) clear() {
	p, change := f.create(), args{"op": "edit", "id": "a", "clear": []string{f.name}}
	if f.name == "title" {
		p.Refused("invalid_arguments", "update_plan", p.changes(change))
		return
	}
	p.update(change)
	assert.Nil(f.t, f.stored(p.id, f.name))
	from, _ := f.lastChange(p)
	assert.Regexp(f.t, "walnut|^true$", from)
}

func (f fieldTrial) otherEdits() {
	p, other := f.create(), "title"
	if f.name == other {
		other = "details"
	}
	for _, change := range []args{{"op": "edit", other: "Unrelated"}, {"op": "skip"}, {"op": "reopen"}} {
		p.update(with(change, args{"id": "a"}))
		f.assertStored(p.id, "walnut")
	}
}

func (f fieldTrial) limits() {
	if f.isFlag() {
		return
	}
	p, long := f.create(), f.stepWith(strings.Repeat("x", validate.MaxTextBytes+1))
	file, err := json.Marshal(args{"goal": "Too much", "steps": []args{with(long, args{"status": "pending"})}})
	require.NoError(f.t, err)
	imported := f.m.Try(string(file), "import", "--strict", "-")
	assert.NotZero(f.t, imported.Code)
	assert.Contains(f.t, imported.Stderr, "too_large")
	for _, refusal := range []string{
		p.Refused("too_large", "create_plan", args{"goal": "Too much", "steps": []args{long}}),
		p.Refused("too_large", "update_plan", p.changes(with(long, args{"op": "edit"}))),
		p.Refused("too_large", "update_plan", p.changes(with(long, args{"op": "add", "id": "b"}))),
	} {
		assert.Contains(f.t, refusal, f.name)
	}
}

func (f fieldTrial) approvalAndBrief() {
	held := args{"goal": "Ask first", "approval": true, "steps": []args{f.stepWith("walnut")}}
	id := f.c.Call("create_plan", held).PlanID
	page := inspectortest.At(f.t, f.m.Listen("inspect").URL)
	assert.Equal(f.t, f.value("walnut"), f.dig(page.Get("api/plans/"+id+"/hold").Body, "steps", 0, f.name))
	f.assertShown(f.m.Run("approve", id, "--yes"))
	if f.stored(id, "status") == "needs_approval" {
		f.m.Run("approve", id, "a", "--yes")
	}
	assert.Equal(f.t, f.value("walnut"), f.dig(f.c.Call("execute_step", args{"plan_id": id}).Text, "step", f.name))
}

func (f fieldTrial) views() {
	p := f.create()
	f.assertShown(f.m.Run("show", p.id, "a"))
	assert.Equal(f.t, f.value("walnut"), f.dig(f.m.Run("show", p.id, "a", "--json"), f.name))
	page := inspectortest.At(f.t, f.m.Listen("inspect").URL)
	assert.Equal(f.t, f.value("walnut"), f.dig(page.Get("api/plans/"+p.id).Body, "steps", 0, f.name))
}

// reimport returns the id of the plan that an export makes.
func (f fieldTrial) reimport(export string) string {
	outcome := f.m.Try(export, "import", "-", "--json")
	require.Zero(f.t, outcome.Code, outcome.Stderr)
	return f.dig(outcome.Stdout, "plans", 0, "plan_id").(string)
}

func (f fieldTrial) jsonExport() {
	f.assertStored(f.reimport(f.m.Run("export", f.create().id)), "walnut")
}

func (f fieldTrial) markdownExport() {
	export := f.m.Run("export", f.create().id, "--format", "markdown")
	f.assertShown(export)
	id := f.reimport(export)
	if slices.Contains([]reflect.Kind{reflect.String, reflect.Bool}, f.kind.Kind()) || f.name == "checks" {
		f.assertStored(id, "walnut")
	} else {
		// Tools and JSON come back as a line of the details.
		f.assertShown(fmt.Sprint(f.stored(id, "details")))
	}
}

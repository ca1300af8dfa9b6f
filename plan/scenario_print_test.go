package plan_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// describe prints a reply: text as it is, and a struct as a line for each field
// that is set. A field added to a type thus shows only in scenarios that use it.
func describe(reply any) []string {
	value := reflect.Indirect(reflect.ValueOf(reply))
	switch {
	case !value.IsValid():
		return nil
	case value.Kind() == reflect.String:
		return strings.Split(strings.TrimSpace(value.String()), "\n")
	case value.Kind() == reflect.Struct:
		var lines []string
		for _, member := range members(value) {
			lines = append(lines, member.lines()...)
		}
		return lines
	}
	return []string{oneLine(value)}
}

// member is a field of a struct or an item of a list.
type member struct {
	label string
	value reflect.Value
}

// members leaves out what is empty, and lifts the fields of an embedded struct.
func members(value reflect.Value) (found []member) {
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			found = append(found, member{value: value.Index(i)})
		}
		return found
	}
	for field, v := range value.Fields() {
		switch {
		case !field.IsExported() || v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0:
		case field.Anonymous:
			found = append(found, members(reflect.Indirect(v))...)
		default:
			found = append(found, member{field.Name + ": ", reflect.Indirect(v)})
		}
	}
	return found
}

// lines spreads a member over several lines where one would be long.
func (m member) lines() []string {
	const widest = 100
	line := m.label + oneLine(m.value)
	if _, isLeaf := leaf(m.value); isLeaf || len(line) <= widest {
		return []string{line}
	}
	lines := []string{"-"}
	if m.label != "" {
		lines[0] = strings.TrimSpace(m.label)
	}
	for _, inner := range members(m.value) {
		for _, line := range inner.lines() {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func oneLine(value reflect.Value) string {
	if printed, isLeaf := leaf(value); isLeaf {
		return printed
	}
	var parts []string
	for _, m := range members(value) {
		parts = append(parts, m.label+oneLine(m.value))
	}
	if value.Kind() == reflect.Slice {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func leaf(value reflect.Value) (string, bool) {
	switch v := value.Interface().(type) {
	case time.Time:
		return v.Format(time.TimeOnly), true
	case plan.Refusal:
		return strings.ReplaceAll(v.For(advice.Model).Listing(), "\n", `\n`), true
	case json.RawMessage:
		return string(text.JSON(v)), true
	case string:
		return fmt.Sprintf("%q", v), true
	}
	if value.Kind() == reflect.Struct || value.Kind() == reflect.Slice {
		return "", false
	}
	return fmt.Sprint(value.Interface()), true
}

// describeEvent prints an entry of the history, with a line for each value that it replaced.
func describeEvent(e plan.Event) []string {
	line := strings.TrimSpace(fmt.Sprintf("+ %s %s", e.Kind, e.StepID))
	if who := strings.TrimSpace(e.Agent + " " + e.Caller); who != "" {
		line += " by " + who
	}
	if e.Explanation != "" {
		line += ": " + e.Explanation
	}
	lines := []string{line}
	for _, change := range e.Changes {
		line := fmt.Sprintf("    %s: `%s` -> `%s`", change.Field, change.From, change.To)
		lines = append(lines, strings.ReplaceAll(line, "\n", `\n`))
	}
	return lines
}

func describeStanding(p *plan.Plan) string {
	var steps []string
	for _, s := range p.Steps {
		steps = append(steps, s.ID+" "+string(s.Status))
	}
	return fmt.Sprintf("= %s, %d of %d done: %s", p.State, p.Done, p.Total, strings.Join(steps, ", "))
}

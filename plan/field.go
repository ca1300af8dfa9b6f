package plan

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// fields describes each member of Spec. The tools' schemas, editing, history,
// limits, briefs, approvals, views and exports all follow from it.
var fields = []Field{
	{Name: "title", Label: "Title", Required: true, member: func(s *Spec) any { return &s.Title }},
	{Name: "details", Label: "Details", member: func(s *Spec) any { return &s.Details }},
	{
		Name: "done_when", Label: "Done when", Help: "Completing then needs evidence",
		member: func(s *Spec) any { return &s.DoneWhen },
	},
	{Name: "tools", Label: "Tools", member: func(s *Spec) any { return &s.Tools }},
	{
		Name: "checks", Label: "Checks",
		Help:   "Must pass to complete: file:PATH, or a name in get_plan {}'s checks, if it has any. Not shell commands",
		member: func(s *Spec) any { return &s.Checks },
	},
	{
		Name: "approval", Label: "Approval", Help: "A person must approve first",
		member: func(s *Spec) any { return &s.Approval },
	},
	{
		Name: "output_schema", Label: "Output schema", Help: "JSON Schema of its output",
		member: func(s *Spec) any { return &s.OutputSchema },
	},
	{
		Name: "call", Label: "Call", Needs: "calls",
		Help: `{tool, arguments}: the step is this one tool call. In arguments, {"$from": STEP_ID, "path": "/a/0"} ` +
			`is that part of a step's output, {"$text": [PARTS]} joins a string, {"$literal": X} is X as it stands`,
		member: func(s *Spec) any { return &s.Call },
	},
}

// edgesFollow is the field after which a step's prerequisites are listed.
const edgesFollow = "details"

// Field is one member of a Spec.
type Field struct {
	// Name is its name in JSON, and Label the one that people see.
	Name, Label string
	// Help tells a model what it is for, where the name does not.
	Help string
	// Required is true if every step has it, so that it cannot be cleared.
	Required bool
	// Needs names the method without which the tools accept it but do not advertise it.
	Needs string

	member func(*Spec) any
}

// FieldKind is the type of a Field's value.
type FieldKind string

// The kinds of field, held as string, []string, bool and json.RawMessage.
const (
	TextField  FieldKind = "text"
	NamesField FieldKind = "names"
	FlagField  FieldKind = "flag"
	JSONField  FieldKind = "json"
)

// Fields describes the members of a Spec, in the order in which they are shown.
func Fields() []Field { return slices.Clone(fields) }

// In returns a pointer to the field in a Spec, of the type that its Kind names.
func (f Field) In(spec *Spec) any { return f.member(spec) }

// Kind returns the type of the field's value.
func (f Field) Kind() FieldKind {
	switch f.In(&Spec{}).(type) {
	case *[]string:
		return NamesField
	case *bool:
		return FlagField
	case *json.RawMessage:
		return JSONField
	}
	return TextField
}

// Text returns the field's value as a person reads it, or "" if it is empty.
func (f Field) Text(spec Spec) string {
	switch value := f.In(&spec).(type) {
	case *string:
		return *value
	case *[]string:
		return strings.Join(*value, ", ")
	case *json.RawMessage:
		return string(*value)
	case *bool:
		if *value {
			return "required"
		}
	}
	return ""
}

// recorded returns the field's value as the history keeps it.
func (f Field) recorded(spec Spec) string {
	switch value := f.In(&spec).(type) {
	case *[]string:
		return asJSON(*value)
	case *bool:
		return strconv.FormatBool(*value)
	}
	return f.Text(spec)
}

func (f Field) copy(to, from *Spec) {
	switch value := f.In(to).(type) {
	case *string:
		*value = *f.In(from).(*string)
	case *[]string:
		*value = *f.In(from).(*[]string)
	case *bool:
		*value = *f.In(from).(*bool)
	case *json.RawMessage:
		*value = *f.In(from).(*json.RawMessage)
	}
}

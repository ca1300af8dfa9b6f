package desk

import "github.com/planstep/planstep/plan"

// Field tells the page how to show one field of a step, so that it keeps no list of its own.
type Field struct {
	Name  string         `json:"name"`
	Label string         `json:"label"`
	Kind  plan.FieldKind `json:"kind"`
}

func stepFields() (fields []Field) {
	for _, field := range plan.Fields() {
		fields = append(fields, Field{Name: field.Name, Label: field.Label, Kind: field.Kind()})
	}
	return fields
}

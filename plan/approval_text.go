package plan

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// String lays the question out as text that is safe to print.
func (h *Hold) String() string {
	var b strings.Builder
	field := func(indent, name, value string) {
		if value != "" {
			// Indenting keeps a text's own lines from passing for fields.
			fmt.Fprintf(&b, "%s%s: %s\n", indent, name, strings.ReplaceAll(text.Printable(value), "\n", "\n"+indent+"  | "))
		}
	}
	field("", "Plan", h.PlanID)
	field("", "Goal", h.Goal)
	field("", "Constraints", h.Constraints)
	for _, s := range h.Steps {
		b.WriteString("\n")
		field("", "Step "+text.Line(s.ID), s.Title)
		field("  ", "Part of", s.Parent)
		field("  ", "Held because", s.Reason)
		for _, f := range fields {
			if f.Name != "title" && f.Name != "approval" {
				field("  ", f.Label, f.Text(s.Spec))
			}
			if f.Name == edgesFollow {
				field("  ", "After", strings.Join(s.DependsOn, ", "))
			}
		}
		if (s.Approval || s.Reason != "") && h.StepID != s.ID {
			field("  ", "Approval", "asked for separately, when its turn comes")
		}
		for _, input := range s.Inputs {
			field("  ", "Input from step "+text.Line(input.ID), strings.TrimSpace(input.Result+"\n"+string(input.Output)))
		}
	}
	for _, exhibit := range h.Exhibits {
		b.WriteString("\n")
		field("", text.Line(exhibit.Title), "\n"+strings.TrimRight(exhibit.Text, "\n"))
	}
	return b.String()
}

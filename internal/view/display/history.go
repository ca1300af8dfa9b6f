package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// History gives each event a line, followed by why it happened and what it replaced.
func (s Screen) History(events []plan.Event) string {
	const indent = "    "
	var b strings.Builder
	for _, event := range events {
		fmt.Fprintln(&b, s.eventLine(event))
		s.field(&b, indent, "why", event.Explanation)
		for _, change := range event.Changes {
			s.field(&b, indent, text.Line(change.Field)+" was", change.From)
			s.field(&b, indent, text.Line(change.Field)+" is", change.To)
		}
	}
	return b.String()
}

func (s Screen) eventLine(event plan.Event) string {
	what := s.paint(bold, "plan "+words(event.Kind))
	if event.StepID != "" {
		what = "step " + text.Line(event.StepID) + " " + words(event.Kind)
	}
	switch {
	case event.Agent != "" && event.Caller != "":
		what += " by " + text.Line(event.Agent) + ", signed in as " + text.Line(event.Caller)
	case event.Agent != "" || event.Caller != "":
		what += " by " + text.Line(event.Agent+event.Caller)
	}
	if event.Imported {
		what += ", says the imported file"
	}
	return s.paint(dim, fmt.Sprintf("%s  r%d", event.At.Local().Format(time.DateTime), event.Revision)) + "  " + what
}

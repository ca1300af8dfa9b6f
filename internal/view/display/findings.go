package display

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// findings says how far a plan's state can be relied on: how its checks stand, and what is known against it.
func (s Screen) findings(b *strings.Builder, p *engine.WholePlan) {
	const mostOfAKind = 20
	lines := func(found plan.Findings) []string {
		texts := found.Texts(mostOfAKind)
		for i := range texts {
			texts[i] = text.Line(texts[i])
		}
		return texts
	}
	var checks []string
	for _, standing := range p.Checks {
		checks = append(checks, standing.String())
	}
	label, counting := "It cannot close as completed", lines(p.Findings.Counting())
	switch {
	case p.State == plan.StatePartial:
		label = "Partial because"
	case p.State.Closed():
		label = "Against it"
	}
	if p.Findings.Acceptable() != nil && p.State != plan.StateAbandoned {
		counting = append(counting, "To accept that: "+advice.ApproveCommand(p.ID, false))
	}
	// The checks' own lines say where files have changed since.
	listed := lines(slices.DeleteFunc(p.Findings.Listed(), func(f plan.Finding) bool {
		return f.Kind == plan.FindingChangedSince
	}))
	if len(checks)+len(counting)+len(listed) > 0 {
		b.WriteString("\n")
	}
	s.field(b, "", "Checks", strings.Join(checks, "\n"))
	s.field(b, "", label, strings.Join(counting, "\n"))
	s.field(b, "", "Also found", strings.Join(listed, "\n"))
}

// stateOf is a plan's state in the words that matter most to a person, and their style.
func stateOf(p engine.Summary) (string, style) {
	switch {
	case p.State == plan.StateReadyToAggregate && p.CheckFailed:
		return "check failed", red
	case p.Held > 0: // the reader is needed, even while other steps go on
		return words(plan.StateNeedsApproval), yellow
	case p.State == plan.StateReadyToAggregate && p.Counting > 0:
		return "ready, with " + text.Count(p.Counting, "finding"), magenta
	}
	return words(p.State), stateStyles[p.State]
}

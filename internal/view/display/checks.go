package display

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// trust says how far a plan's state can be relied on: where its checks ran, and what keeps it from completed.
func (s Screen) trust(b *strings.Builder, p *engine.Snapshot) {
	var checks []string
	for _, standing := range p.Checks {
		checks = append(checks, standing.String())
	}
	lacks, label := p.WhyPartial, "Partial because"
	if !p.State.Closed() {
		label = "It would close as partial"
	}
	dodged := false
	for _, step := range p.Steps {
		if dodged = dodged || step.Dodged != ""; step.Dodged != "" && !p.State.Closed() {
			lacks = append(lacks, plan.Dodge{StepID: step.ID, Why: step.Dodged}.String())
		}
	}
	if dodged && lacks != nil {
		lacks = slices.Concat(lacks, []string{"To accept the skips: " + advice.ApproveCommand(p.ID, false)})
	}
	if checks != nil || lacks != nil {
		b.WriteString("\n")
	}
	s.field(b, "", "Checks", strings.Join(checks, "\n"))
	s.field(b, "", label, strings.Join(lacks, "\n"))
}

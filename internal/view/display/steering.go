package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// openQuestions gives each question that waits in full, with the command that answers it.
func (s Screen) openQuestions(b *strings.Builder, p *engine.WholePlan) {
	for _, id := range p.Asking {
		if question := p.Standing[id].Question; question != nil {
			b.WriteString("\n")
			s.field(b, "", "Step "+text.Line(id)+" asks", question.Text)
			fmt.Fprintln(b, s.answerHint(p.ID, id))
		}
	}
}

func (s Screen) answerHint(planID, stepID string) string {
	return s.paint(yellow, "Waiting for you:") + " " + text.Line(advice.AnswerCommand(planID, stepID))
}

// messages are those about a step, or with no id about the plan.
func (s Screen) messages(b *strings.Builder, indent string, all []plan.Message, stepID string) {
	for _, m := range all {
		if m.StepID == stepID {
			s.field(b, indent, text.Line("Message ("+m.Kind+") from "+m.From), m.Text)
		}
	}
}

// conversation is what agents have asked about a step, and what people have said.
func (s Screen) conversation(b *strings.Builder, step engine.WholeStep) {
	for _, exchange := range step.Questions {
		s.field(b, "  ", "Question", exchange.Question)
		s.field(b, "  ", "Answer", exchange.Answer)
	}
	if step.Standing.Question != nil {
		fmt.Fprintln(b, "  "+s.answerHint(step.PlanID, step.ID))
	}
	s.messages(b, "  ", step.Messages, step.ID)
}

// times lists the steps that have taken more than a moment.
func (s Screen) times(b *strings.Builder, p *engine.WholePlan) {
	heading := "\n" + s.paint(dim, "Time:") + "\n"
	for _, step := range p.Steps {
		const momentMS = 2000
		if t := p.Standing[step.ID].Timing; max(t.WorkedMS, t.WaitedMS, t.CheckedMS) >= momentMS {
			fmt.Fprintf(b, "%s  %s  %s\n", heading, s.paint(dim, text.Line(step.ID)), timeSpent(t, time.Second))
			heading = ""
		}
	}
}

// timeSpent leaves out what took less than least.
func timeSpent(t plan.Timing, least time.Duration) string {
	var parts []string
	add := func(format string, ms int64) {
		spent := time.Duration(ms) * time.Millisecond
		if spent >= time.Second {
			spent = spent.Truncate(time.Second)
		}
		if spent >= least {
			parts = append(parts, fmt.Sprintf(format, spent))
		}
	}
	add("worked on for %s", t.WorkedMS)
	add("waited %s for a person", t.WaitedMS)
	add("checked in %s", t.CheckedMS)
	return strings.Join(parts, ", ")
}

package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/internal/view/steptree"
	"github.com/planstep/planstep/plan"
)

var marks = map[plan.Status]struct {
	symbol string
	style  style
}{
	plan.Completed: {"✓", green}, plan.InProgress: {"▸", cyan}, plan.Pending: {"○", plain},
	plan.Blocked: {"✗", red}, plan.NeedsApproval: {"?", yellow}, plan.Skipped: {"-", dim},
	plan.NeedsInput: {"?", yellow},
}

func (s Screen) mark(status plan.Status) string {
	return s.paint(marks[status].style, marks[status].symbol)
}

// Plan gives each step a line, between the goal and the answer.
func (s Screen) Plan(p *engine.WholePlan) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s\n", s.paint(bold, text.Line(p.Goal)), s.standing(p))
	s.field(&b, "", "Constraints", p.Constraints)
	s.messages(&b, "", p.Messages, "")
	fmt.Fprintf(&b, "\n%s\n", strings.Join(s.stepLines(p), "\n"))
	if len(p.Held) > 0 || p.PlanHeld {
		fmt.Fprintf(&b, "\n%s\n", s.heldHint(p))
	}
	s.openQuestions(&b, p)
	s.findings(&b, p)
	s.times(&b, p)
	if p.Answer != "" {
		b.WriteString("\n")
		s.field(&b, "", "Answer", p.Answer)
	}
	return b.String()
}

func (s Screen) standing(p *engine.WholePlan) string {
	summary := p.Summary
	summary.Held = 0 // the lines below say what waits
	state, colour := stateOf(summary)
	return fmt.Sprintf("%s · %s · %s · revision %d",
		p.ID, s.paint(colour, state), summary.ProgressText(), p.Revision)
}

func (s Screen) heldHint(p *engine.WholePlan) string {
	nameStep := !p.PlanHeld && (len(p.Held) > 1 || p.Approval)
	return s.paint(yellow, "Waiting for you:") + " " + advice.ApproveCommand(p.ID, nameStep)
}

func (s Screen) stepLines(p *engine.WholePlan) []string {
	const widestAligned = 28
	idWidth := 0
	for _, step := range p.Steps {
		idWidth = max(idWidth, min(runewidth.StringWidth(text.Line(step.ID)), widestAligned))
	}
	lines := make([]string, len(p.Steps))
	for i, step := range steptree.Rows(p.Steps) {
		margin := strings.Repeat("  ", step.Depth)
		id := runewidth.FillRight(text.Line(step.ID), idWidth)
		note := strings.Join(notes(p, step), ", ")
		if note != "" {
			note = "  (" + s.fit(note, s.Width*3/5) + ")"
		}
		title := s.fit(step.Title, len("x   ")+runewidth.StringWidth(margin+id+note))
		lines[i] = margin + s.mark(step.Status) + " " + s.paint(dim, id) + "  " + title + s.paint(dim, note)
	}
	return lines
}

// notes says what a step's mark and its place in the list do not.
func notes(p *engine.WholePlan, step *steptree.Row) (notes []string) {
	ready := slices.Contains(p.Ready, step.ID)
	standing := p.Standing[step.ID]
	if standing.Label == engine.LeftUnfinished {
		return []string{standing.Label}
	}
	switch step.Status {
	case plan.Completed:
		if step.Verified {
			notes = append(notes, "verified")
		}
	case plan.InProgress:
		if step.Agent != "" {
			notes = append(notes, step.Agent)
		}
		if ready {
			notes = append(notes, standing.Label)
		}
	case plan.Pending:
		after := step.Prerequisites()
		followsPrevious := slices.Equal(after, []string{step.Previous})
		if ready {
			notes = append(notes, "ready")
		} else if !followsPrevious && len(after) > 0 {
			notes = append(notes, "after "+few(after))
		}
	default:
		notes = append(notes, text.Line(standing.Label))
	}
	if standing.Approved && step.Status == plan.Pending {
		notes = append(notes, "approved")
	}
	if done, total := step.Progress(); total > 0 && step.Status != plan.Completed {
		notes = append(notes, plan.ProgressText(done, total, len(step.Children)-total))
	}
	if step.FailureCount > 0 {
		notes = append(notes, text.Count(step.FailureCount, "failure"))
	}
	if last := len(step.Notes) - 1; last >= 0 && step.Status == plan.InProgress {
		notes = append(notes, "noted: "+text.Line(text.Clip(step.Notes[last], 200)))
	}
	return notes
}

func few(ids []string) string {
	const most = 4
	if len(ids) <= most {
		return strings.Join(ids, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(ids[:most-1], ", "), len(ids)-most+1)
}

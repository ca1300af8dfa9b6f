package display

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// Status sums up a workspace. Its text is short whatever the plans' size.
type Status struct {
	// Plan is the open plan that changed last, if there is one.
	Plan *engine.Summary `json:"plan"`
	// Steps are those in progress, held, blocked or ready, in that order.
	Steps []StatusStep `json:"steps,omitempty"`
	// Findings are those that count.
	Findings plan.Findings `json:"findings,omitempty"`
	// Next is for an agent, and outlook says as much to a person.
	Next    string `json:"next,omitempty"`
	outlook string
	Others  []engine.Summary `json:"other_plans,omitempty"`
}

// StatusStep is a step that someone can act on.
type StatusStep struct {
	ID     string      `json:"id"`
	Title  string      `json:"title"`
	Status plan.Status `json:"status"`
	Agent  string      `json:"agent,omitempty"`
}

// Describe fills in Steps, Findings and Next.
func (s *Status) Describe(p *plan.Plan, now time.Time) {
	overview := p.Overview(now)
	var taken []string
	for _, step := range overview.Taken {
		taken = append(taken, step.ID)
	}
	for _, ids := range [][]string{taken, overview.Held, overview.Asking, overview.Blocked, overview.Ready} {
		for _, id := range ids {
			step := p.Step(id)
			s.Steps = append(s.Steps, StatusStep{ID: id, Title: p.Spec(step).Title, Status: step.Status, Agent: step.Agent})
		}
	}
	situation := advice.In(overview.Situation(""))
	s.Findings, s.Next, s.outlook = p.CountingFindings(), situation.Next(), situation.Outlook()
}

// Line is the plan's progress and what matters most about it, for a status bar. With no plan it is empty.
func (s Status) Line() string {
	if s.Plan == nil {
		return ""
	}
	doing := s.state()
	waits := func(step StatusStep) bool { return step.Status == plan.NeedsApproval || step.Status == plan.NeedsInput }
	if len(s.Steps) > 0 {
		step := s.Steps[max(slices.IndexFunc(s.Steps, waits), 0)]
		label := words(step.Status)
		if step.Status == plan.Pending {
			label = "next"
		}
		doing = label + ": " + text.Clip(text.Line(step.Title), 48)
	}
	return fmt.Sprintf("%s %s %s\n", s.Plan.ID, progress(*s.Plan), doing)
}

// state leaves what waits for a person to the steps, while there are any.
func (s Status) state() string {
	summary := *s.Plan
	if len(s.Steps) > 0 {
		summary.Held = 0
	}
	state, _ := stateOf(summary)
	return state
}

func (s Status) String() string {
	const mostSteps, mostOthers = 5, 3
	if s.Plan == nil {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Open planstep plan %s (%s, %s): %s\n",
		s.Plan.ID, s.state(), s.Plan.ProgressText(), text.Line(s.Plan.Goal))
	for _, step := range s.Steps[:min(len(s.Steps), mostSteps)] {
		note := words(step.Status)
		if step.Status == plan.Pending {
			note = "ready"
		} else if step.Status == plan.InProgress && step.Agent != "" {
			note += ", " + text.Clip(text.Line(step.Agent), 64)
		}
		fmt.Fprintf(&b, "%s %s: %s (%s)\n", marks[step.Status].symbol, text.Line(step.ID), text.Clip(text.Line(step.Title), 120), note)
	}
	if rest := len(s.Steps) - mostSteps; rest > 0 {
		fmt.Fprintf(&b, "… and %d more\n", rest)
	}
	for _, words := range s.Findings.Texts(2) {
		fmt.Fprintf(&b, "! %s\n", text.Clip(text.Line(words), 300))
	}
	fmt.Fprintln(&b, text.Line(s.outlook))
	for _, other := range s.Others[:min(len(s.Others), mostOthers)] {
		fmt.Fprintf(&b, "Also open: %s (%s): %s\n",
			other.ID, other.ProgressText(), text.Clip(text.Line(other.Goal), 80))
	}
	if rest := len(s.Others) - mostOthers; rest > 0 {
		fmt.Fprintf(&b, "… and %d more\n", rest)
	}
	return b.String()
}

package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file keeps a skip from standing in for a gate.

// Dodge is a step that an agent skipped with a gate unpassed. It keeps its plan
// from closing as completed, until a person accepts it.
type Dodge struct {
	StepID string
	// Why ends a sentence that begins "It was skipped, though".
	Why string
}

func (d Dodge) String() string {
	return fmt.Sprintf("Step %s was skipped, though %s.", text.Quote(d.StepID), d.Why)
}

// Dodges lists the skips that count against the plan as it now stands.
func (p *Plan) Dodges() (dodges []Dodge) {
	var passed map[string]int
	for _, s := range p.Steps {
		if s.Status != Skipped || s.has(excused) {
			continue
		}
		if passed == nil && s.has(checked) {
			passed = p.lastPasses()
		}
		if why := p.whyDodged(s, passed); why != "" {
			dodges = append(dodges, Dodge{s.ID, why})
		}
	}
	return dodges
}

// lastPasses says, for each check that a completed step passed, where in the history one last did.
func (p *Plan) lastPasses() map[string]int {
	passed := map[string]int{}
	for _, s := range p.Steps {
		if s.Status != Completed || !s.has(checked) {
			continue
		}
		work := p.Work(s)
		for _, run := range work.CheckRuns {
			if run.Passed {
				passed[run.Name] = max(passed[run.Name], work.FinishedAt)
			}
		}
	}
	return passed
}

func (p *Plan) whyDodged(s *Step, passed map[string]int) string {
	work := p.Work(s)
	_, lostCheck := work.cause(causeLostCheck)
	switch {
	case work.ImportedSkip != "":
		return work.ImportedSkip
	case p.denial(s) != "":
		return "a person had denied it"
	case s.has(agreed):
		return "a person had approved the plan with it"
	case p.Approval && !p.Approved:
		return "no person has approved the plan"
	case !s.has(approved) && lostCheck:
		return "no person had approved the removal of its check"
	}
	owed := slices.DeleteFunc(slices.Clone(p.Spec(s).Checks), func(check string) bool {
		at, ok := passed[check]
		return ok && at >= work.FinishedAt
	})
	if len(owed) == 0 {
		return ""
	}
	return "no completed step has since passed " + text.List(owed)
}

// noteSkip keeps what Dodges needs to know of a skip that has just been recorded.
func (r *revision) noteSkip(s *Step) {
	s.set(excused, r.call.By == ByPerson)
	work := r.editWork(s)
	work.FinishedAt, work.ImportedSkip = r.Events, ""
}

func (p *Plan) dodgesByStep() map[string]string {
	why := map[string]string{}
	for _, dodge := range p.Dodges() {
		why[dodge.StepID] = dodge.Why
	}
	return why
}

// importShortfall keeps a file's word that a skip counts or a plan is partial, where the steps alone would not show it.
func (p *Plan) importShortfall(doc *Document) {
	const mostBytes, mostReasons = 500, 10
	for _, d := range doc.Steps {
		if s := p.byID[d.ID]; s != nil && s.skipped() {
			p.editWork(s).ImportedSkip = text.Clip(d.Dodged, mostBytes)
		}
	}
	if doc.State != StatePartial {
		return
	}
	charter := p.editCharter()
	for _, reason := range doc.Shortfall[:min(len(doc.Shortfall), mostReasons)] {
		charter.Shortfall = append(charter.Shortfall, text.Clip(reason, mostBytes))
	}
	if p.Shortfall() == nil {
		charter.Shortfall = []string{"It was partial when it was exported."}
	}
}

// dodgeExhibits list every skip that a yes to a hold on the plan accepts.
func (p *Plan) dodgeExhibits() []Exhibit {
	var lines []string
	for _, dodge := range p.Dodges() {
		s := p.byID[dodge.StepID]
		lines = append(lines, dodge.String(), "  Title: "+text.Line(p.Spec(s).Title),
			"  Reason given: "+text.Line(text.Clip(p.Work(s).Explanation, 500)))
	}
	if lines == nil {
		return nil
	}
	return []Exhibit{{"Skips that approving accepts", strings.Join(lines, "\n")}}
}

// acceptDodges excuses the skips that dodgeExhibits listed. A closed plan that lacked nothing else is then completed.
func (p *Plan) acceptDodges(call Call) {
	dodges := p.Dodges()
	for _, dodge := range dodges {
		s := p.byID[dodge.StepID]
		s.set(excused, true)
		p.record(call, EventSkipAccepted, s, "")
	}
	if dodges != nil && p.State == StatePartial && p.Shortfall() == nil {
		p.State = StateCompleted
		p.record(call, EventCompleted, nil, "")
	}
}

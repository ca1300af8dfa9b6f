package plan

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file puts the findings that count to a person, who accepts them or sends the work back.

// findingsToDecide returns those about a step, or with no id all. Protected files are decided as a difference.
func (p *Plan) findingsToDecide(stepID string) Findings {
	return p.CountingFindings().where(func(f Finding) bool {
		return f.Acceptable() && f.Kind != FindingProtectedFiles && (stepID == "" || f.StepID == stepID)
	})
}

// findingExhibits list everything that a yes accepts.
func (p *Plan) findingExhibits(found Findings) []Exhibit {
	var lines []string
	for _, f := range found {
		lines = append(lines, text.Line(f.Text))
		switch s := p.byID[f.StepID]; {
		case s == nil && slices.Contains(p.charterFindings(), f):
			lines = append(lines, p.charterAsAsked()...)
		case s == nil:
		case s.skipped():
			lines = append(lines, "  Title: "+text.Line(p.Spec(s).Title),
				"  Reason given: "+text.Line(text.Clip(p.Work(s).Explanation, 500)))
		case s.has(rewritten):
			is := wordingOf(p.Spec(s))
			for i, part := range p.Work(s).Asked.parts() {
				if now := *is.parts()[i].text; now != *part.text {
					lines = append(lines, "  The "+part.label+" asked for: "+text.Line(*part.text),
						"  Now: "+text.Line(now))
				}
			}
		default:
			lines = append(lines, "  Title: "+text.Line(p.Spec(s).Title))
		}
	}
	if lines == nil {
		return nil
	}
	return []Exhibit{{Title: "Findings that approving accepts", Text: strings.Join(lines, "\n")}}
}

// acceptFindings ends their counting. A closed plan that lacked nothing else is then completed.
func (p *Plan) acceptFindings(call Call, found Findings) {
	accepted := map[Finding]bool{}
	for _, f := range found {
		s := p.byID[f.StepID]
		if accepted[f] = true; s != nil && s.skipped() {
			s.set(excused|skipAccepted, true)
			p.record(call, EventSkipAccepted, s, "")
			continue
		}
		if s != nil && (f.Kind == FindingReworded || f.Kind == FindingEditedInFile) {
			p.confirmWording(s)
		} else if s == nil && slices.Contains(p.charterFindings(), f) {
			p.confirmCharter()
		}
		p.record(call, EventFindingAccepted, s, f.Text)
	}
	for i, noted := range p.ruling().Findings {
		if accepted[noted.Finding] {
			p.editRuling(call).Findings[i].Accepted = true
		}
	}
	if found != nil && p.State == StatePartial && p.CountingFindings() == nil {
		p.State = StateCompleted
		p.record(call, EventCompleted, nil, "")
	}
}

// sendBackFindings opens the plan, and reopens the steps that the findings are about, as the person worded them.
func (p *Plan) sendBackFindings(call Call, found Findings, reason string) {
	r := p.revise(call, reason)
	about := map[string]bool{}
	for _, f := range found {
		about[f.StepID] = true
	}
	if about[""] {
		r.open(p.charterToRestore())
	} else {
		r.open("", "")
	}
	nothingChanged := slices.ContainsFunc(found, func(f Finding) bool { return f.Kind == FindingNothingChanged })
	for _, s := range slices.Clone(p.Steps) {
		if about[s.ID] || nothingChanged && s.claimed() {
			r.askAgain(s)
		}
	}
	r.passSkipped()
	r.spreadChanges(guards{})       // a person may loosen any gate
	p.editCharter().LastUpdate = "" // an agent that sends its skip again is not repeating itself
	p.settle()
	p.widenCaps()
}

func (r *revision) askAgain(s *Step) {
	for top := s; top != nil; top = top.parent {
		if top.skipped() && top.ancestor((*Step).skipped) == nil && top != s {
			r.reopen(top, Change{})
		}
	}
	if s.finished() {
		r.reopen(s, r.restoreWording(s))
	} else if s.has(rewritten) {
		r.edit(s, r.restoreWording(s))
	}
	r.confirmWording(s)
}

// widenCaps makes room for steps that a person has brought back, whatever an agent has added since.
func (p *Plan) widenCaps() {
	counts := map[*Step]int{}
	for _, s := range p.standing() {
		counts[s.parent]++
		p.Cap = max(p.Cap, counts[s.parent])
	}
	if p.TotalCap > 0 {
		p.TotalCap = max(p.TotalCap, p.Total)
	}
}

package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// revisionExhibits tell what has been done to a denied step, or with nil to the plan, since a person last decided on
// it. The steps that are left cannot show that: a skip, a cut edge, the wording that was replaced.
func (p *Plan) revisionExhibits(s *Step) []Exhibit {
	const mostEvents, mostLines = 2000, 200
	subject, stepID := "the plan", ""
	if s != nil {
		subject, stepID = "it", s.ID
	}
	if s == nil && !p.Approved && p.Denied.IsZero() || s != nil && p.denial(s) == "" {
		return nil
	}
	// A revision that was denied is still no part of an approved plan.
	decides := func(e Event) bool {
		return e.StepID == stepID && (e.Kind == EventApproved || e.Kind == EventDenied && (s != nil || !p.Approved))
	}
	last, oldest := p.Events, max(p.Events-mostEvents, 0)
	for last > oldest && !decides(p.Event(last)) {
		last--
	}
	lines, since := p.revisionsAfter(last, s), "last decided"
	switch {
	case last > oldest:
		since = p.Event(last).Kind
	case last > 0:
		lines = slices.Insert(lines, 0, "Earlier revisions are in the history.")
	default:
		return nil
	}
	if lines == nil {
		return nil
	}
	if rest := len(lines) - mostLines; rest > 0 {
		lines = append(lines[:mostLines],
			fmt.Sprintf("… and %d more lines: read the history before you decide.", rest))
	}
	return []Exhibit{{Title: "What has changed since " + subject + " was " + since, Text: strings.Join(lines, "\n")}}
}

// revisionsAfter tells the revisions that follow an event. Given a step, it keeps to what bears on that.
func (p *Plan) revisionsAfter(seq int, s *Step) (lines []string) {
	var opening []string
	for seq++; seq <= p.Events; seq++ {
		e := p.Event(seq)
		switch told := p.revisionLines(e); {
		case told == nil:
		case e.Kind == EventUpdated && s != nil && e.Changes == nil:
			opening = told
		case e.Kind == EventUpdated:
			lines, opening = append(lines, told...), nil
		case s == nil || e.StepID == s.ID || p.byID[e.StepID].within(s):
			lines, opening = append(append(lines, opening...), told...), nil
		}
	}
	return lines
}

// fromDifference drops most of a long start that two texts share, which would push a change out of sight.
func fromDifference(before, after string) (_, _ string) {
	const context = 100
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if same <= 2*context {
		return before, after
	}
	cut := len(text.Prefix(before, same-context))
	return "…" + before[cut:], "…" + after[cut:]
}

// revisionLines is empty for an event that is no part of a revision.
func (p *Plan) revisionLines(e Event) (lines []string) {
	short := func(value string) string { return text.Line(text.Clip(value, 300)) }
	switch s := p.byID[e.StepID]; {
	case e.Kind == EventUpdated:
		why := cmp.Or(short(e.Explanation), "no reason was given")
		lines = []string{fmt.Sprintf("Revision %d: %s", e.Revision, why)}
	case s == nil:
		return nil
	case e.Kind == EventAdded || e.Kind == EventSkipped:
		return []string{fmt.Sprintf("  %s step %s (%s)", e.Kind, text.Quote(s.ID), short(p.Spec(s).Title))}
	case e.Kind == EventEdited || e.Kind == EventReopened || e.Kind == EventRewired:
		lines = []string{fmt.Sprintf("  %s step %s (%s)", e.Kind, text.Quote(s.ID), short(p.Spec(s).Title))}
	default:
		return nil
	}
	for _, c := range e.Changes {
		if c.Field != "check_runs" {
			c.From, c.To = fromDifference(c.From, c.To)
			lines = append(lines, fmt.Sprintf("    %s was: %s", c.Field, cmp.Or(short(c.From), "empty")),
				fmt.Sprintf("    %s is: %s", c.Field, cmp.Or(short(c.To), "empty")))
		}
	}
	return lines
}

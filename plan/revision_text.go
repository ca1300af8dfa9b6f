package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// revisionExhibits tell what has been done to an approved plan since, which the
// steps that are left cannot show: a skip, a cut edge, the wording that was replaced.
func (p *Plan) revisionExhibits(stepID string) []Exhibit {
	const mostEvents, mostLines = 2000, 200
	if stepID != "" || !p.Approved {
		return nil
	}
	var lines []string
	first := max(p.Events-mostEvents, 0) + 1
	if first > 1 {
		lines = []string{"Earlier revisions are in the history."}
	}
	for seq := first; seq <= p.Events; seq++ {
		if e := p.Event(seq); e.Kind == EventApproved && e.StepID == "" {
			lines = nil
		} else {
			lines = append(lines, p.revisionLines(e)...)
		}
	}
	if lines == nil {
		return nil
	}
	if rest := len(lines) - mostLines; rest > 0 {
		lines = append(lines[:mostLines],
			fmt.Sprintf("… and %d more lines: read the history before you decide.", rest))
	}
	return []Exhibit{{Title: "What has changed since the plan was approved", Text: strings.Join(lines, "\n")}}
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
			lines = append(lines, fmt.Sprintf("    %s was: %s", c.Field, cmp.Or(short(c.From), "empty")),
				fmt.Sprintf("    %s is: %s", c.Field, cmp.Or(short(c.To), "empty")))
		}
	}
	return lines
}

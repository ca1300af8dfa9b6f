package export

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/steptree"
	"github.com/planstep/planstep/plan"
)

// roomForNotice is kept free for the words on what is left out.
const roomForNotice = 2000

// MarkdownWithin writes what Markdown would, if that is well within limit bytes. Otherwise it stops
// where the room ends, and says so before the steps. It reads steps as it comes to them, and no history.
func MarkdownWithin(p *plan.Plan, limit int) string {
	charter := p.Charter()
	var cuts []string
	// No text of the plan's own may crowd out the steps.
	share := func(name, whole string, write func(string) string) string {
		written := write(text.Clip(whole, limit))
		if len(written) > limit/4 {
			cuts = append(cuts, "The "+name+" is cut.")
		}
		return clipMarkdown(written, limit/4)
	}
	section := func(heading string) func(string) string {
		return func(s string) string {
			var out strings.Builder
			writeSection(&out, heading, s)
			return out.String()
		}
	}
	outline := &plan.Document{ID: p.ID, State: p.State, Revision: p.Revision}
	for _, s := range p.Steps {
		outline.Steps = append(outline.Steps, plan.DocumentStep{ID: s.ID, Parent: s.Parent, Status: s.Status})
	}
	head := share("goal", charter.Goal, markdownTitle) + markdownByline(outline) +
		share("text of the constraints", charter.Constraints, section("Constraints"))
	answer := share("answer", charter.Answer, section("Answer"))
	steps, stepCuts := stepsWithin(p, steptree.Rows(outline.Steps), limit-roomForNotice-len(head)-len(answer))
	return head + leftOut(p.ID, limit, append(cuts, stepCuts...)) + stepsHeading + steps + answer
}

func stepsWithin(p *plan.Plan, rows []*steptree.Row, room int) (_ string, cuts []string) {
	whySkipCounts := p.WhySkipsCount()
	var out strings.Builder
	for i, row := range rows {
		*row.DocumentStep = p.Whole(p.Step(row.ID))
		row.Dodged = whySkipCounts(p.Step(row.ID))
		item := markdownItem(row)
		if out.Len()+len(item) <= room {
			out.WriteString(item)
			continue
		}
		out.WriteString(clipMarkdown(item, room-out.Len()))
		cuts = append(cuts, fmt.Sprintf("Step **%s** is cut.", markdownLine(text.Clip(row.ID, 100))))
		if after := len(rows) - i - 1; after > 0 {
			cuts = append(cuts, fmt.Sprintf("What follows it is left out: %d of the %d steps.", after, len(rows)))
		}
		break
	}
	return out.String(), cuts
}

// clipMarkdown cuts lines that are already escaped, which makes no markup of what is left.
func clipMarkdown(lines string, room int) string {
	const mark = " …\n"
	switch {
	case len(lines) <= room:
		return lines
	case room <= len(mark):
		return ""
	}
	return text.Prefix(lines, room-len(mark)) + mark
}

func leftOut(planID string, limit int, cuts []string) string {
	if cuts == nil {
		return ""
	}
	return fmt.Sprintf("\n## Left out\n\nThis plan is too large for %d KiB. %s Call `get_plan` with `plan_id` %q "+
		"and follow its `cursor`, or add `step_id` for one step. `planstep export %[3]s` prints all of it.\n",
		limit>>10, strings.Join(cuts, " "), planID)
}

package display

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

var stateStyles = map[plan.State]style{
	plan.StateActive: cyan, plan.StateReadyToAggregate: cyan, plan.StateCompleted: green, plan.StatePartial: magenta,
	plan.StateNeedsApproval: yellow, plan.StateNeedsReplan: red, plan.StateAbandoned: dim,
}

// List gives each plan a line, under its workspace.
func (s Screen) List(plans []engine.Summary, now time.Time) string {
	var workspaces []string
	groups := map[string][]engine.Summary{}
	var stateWidth, progressWidth, ageWidth int
	progress := func(p engine.Summary) string { return fmt.Sprintf("%d/%d", p.Done, p.Total) }
	for _, p := range plans {
		if p.Held > 0 {
			p.State = plan.StateNeedsApproval // the reader is needed, even while other steps go on
		}
		if groups[p.Workspace] == nil {
			workspaces = append(workspaces, p.Workspace)
		}
		groups[p.Workspace] = append(groups[p.Workspace], p)
		stateWidth, progressWidth, ageWidth = max(stateWidth, len(p.State)), max(progressWidth, len(progress(p))), max(ageWidth, len(ago(p.Updated, now)))
	}
	var b strings.Builder
	for i, workspace := range workspaces {
		if i > 0 {
			b.WriteString("\n")
		}
		fmt.Fprintln(&b, s.paint(bold, cmp.Or(text.Line(workspace), "No workspace")))
		for _, p := range groups[workspace] {
			const gaps = 10
			fmt.Fprintf(&b, "  %s  %s  %*s  %s  %s\n", p.ID,
				s.paint(stateStyles[p.State], fmt.Sprintf("%-*s", stateWidth, words(p.State))), progressWidth, progress(p),
				s.paint(dim, fmt.Sprintf("%-*s", ageWidth, ago(p.Updated, now))),
				s.fit(p.Goal, len(p.ID)+stateWidth+progressWidth+ageWidth+gaps))
		}
	}
	return b.String()
}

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
	for _, p := range plans {
		state, _ := stateOf(p)
		if groups[p.Workspace] == nil {
			workspaces = append(workspaces, p.Workspace)
		}
		groups[p.Workspace] = append(groups[p.Workspace], p)
		stateWidth, progressWidth = max(stateWidth, len(state)), max(progressWidth, len(progress(p)))
		ageWidth = max(ageWidth, len(ago(p.Updated, now)))
	}
	var b strings.Builder
	for i, workspace := range workspaces {
		if i > 0 {
			b.WriteString("\n")
		}
		fmt.Fprintln(&b, s.paint(bold, cmp.Or(text.Line(workspace), "No workspace")))
		for _, p := range groups[workspace] {
			const gaps = 10
			state, colour := stateOf(p)
			fmt.Fprintf(&b, "  %s  %s  %*s  %s  %s\n", p.ID,
				s.paint(colour, fmt.Sprintf("%-*s", stateWidth, state)), progressWidth, progress(p),
				s.paint(dim, fmt.Sprintf("%-*s", ageWidth, ago(p.Updated, now))),
				s.fit(p.Goal, len(p.ID)+stateWidth+progressWidth+ageWidth+gaps))
		}
	}
	return b.String()
}

// progress is the shortest true count of a plan's steps.
func progress(p engine.Summary) string { return strings.TrimSuffix(p.ProgressText(), " done") }

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// summarizeRun returns a run's last lines, from the plan's review: what has landed, what it cost, and whether and how
// it can be merged. They also say what needs a person, unless the run's error does.
func summarizeRun(ctx context.Context, a *app.App, planID string, outcome error) (lines []string) {
	toReview := "To review: " + advice.Command("review", planID, "")
	summary, err := review.Of(context.WithoutCancel(ctx), a.Engine, planID)
	if err != nil {
		return []string{toReview} // which then says what is wrong
	}
	var landed, parked []string
	for _, s := range summary.Steps {
		if s.Status == plan.Completed && s.Unlanded {
			parked = append(parked, s.ID)
		} else if s.Status == plan.Completed && s.Commit != "" {
			landed = append(landed, s.ID)
		}
	}
	if summary.Branch != "" {
		lines = append(lines, fmt.Sprintf("Landed on %s: %s.", summary.Branch, cmp.Or(text.List(landed), "nothing")))
	}
	if parked != nil {
		lines = append(lines, "Not landed, since their tests fail as yet: "+text.List(parked)+".")
	}
	if !errors.As(outcome, new(*run.Unfinished)) {
		for _, need := range summary.Needs {
			lines = append(lines, need.Text)
		}
	}
	if summary.Usage.Text != "" {
		lines = append(lines, fmt.Sprintf("Spent on this plan: %s.", summary.Usage.Text))
	}
	if summary.Branch == "" && len(summary.Files) == 0 && summary.Usage.Starts == 0 {
		return lines // models have only answered
	}
	lines = append(lines, summary.Headline, toReview)
	for _, command := range summary.Commands {
		if strings.HasPrefix(command.Purpose, review.ToMerge) && (landed != nil || summary.Branch == "") {
			if command.Note != "" {
				lines = append(lines, command.Note)
			}
			lines = append(lines, command.Purpose+": "+command.Line)
		}
	}
	return lines
}

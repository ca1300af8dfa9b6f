package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// describeTally never shows what is unknown as zero.
func describeTally(t plan.Tally) string {
	parts := []string{text.Count(t.Starts, "start")}
	if tokens := t.Tokens(); tokens != nil {
		parts = append(parts, fmt.Sprintf("%d tokens", *tokens))
	}
	if t.CostUSD != nil {
		parts = append(parts, fmt.Sprintf("$%.2f", *t.CostUSD))
	}
	switch described := strings.Join(parts, ", "); {
	case t.Unknown == 0:
		return described
	case len(parts) == 1:
		return described + ", cost unknown"
	default:
		return fmt.Sprintf("%s, and %d whose cost is unknown", described, t.Unknown)
	}
}

// summarizeRun returns a run's last lines: what has landed, what it cost, and how to review and merge it.
// They also say what needs a person, unless the run's error does.
func summarizeRun(ctx context.Context, a *app.App, planID string, outcome error) (lines []string) {
	// If the store cannot be read, the run's own error says so.
	_ = a.Engine.View(ctx, planID, func(p *plan.Plan, now time.Time) error {
		branch := p.Branch()
		var landed []string
		for _, s := range p.Steps {
			if s.Status == plan.Completed && branch.Tip != "" && p.LatestAttempt(s).Commit != "" {
				landed = append(landed, s.ID)
			}
		}
		if branch.Tip != "" {
			lines = append(lines, fmt.Sprintf("Landed on %s: %s.", branch.Name, cmp.Or(text.List(landed), "nothing")))
		}
		if len(branch.Parked) > 0 {
			lines = append(lines, "Not landed, since their tests fail as yet: "+text.List(branch.Parked)+".")
		}
		if !errors.As(outcome, new(*run.Unfinished)) {
			for _, need := range p.Needs(now) {
				lines = append(lines, need.Text)
			}
		}
		if total := p.Run().Spent.Total(); total.Starts > 0 {
			lines = append(lines, fmt.Sprintf("Spent on this plan: %s.", describeTally(total)))
		}
		if landed != nil {
			lines = append(lines, "To review: planstep diff "+p.ID, "To merge:  "+mergeCommand(branch))
		}
		return nil
	})
	return lines
}

// mergeCommand first puts aside the uncommitted files that the branch took in, which git would refuse to overwrite.
func mergeCommand(branch plan.Branch) string {
	command := "git merge " + text.ShellWord(branch.Name)
	if branch.Base == "" { // there can be no stash before the first commit
		return "git reset --quiet " + text.ShellWord(branch.Name) + " && git stash"
	} else if len(branch.Uncommitted) == 0 {
		return command
	}
	var files []string
	for _, file := range branch.Uncommitted {
		files = append(files, text.ShellWord(":/"+file))
	}
	return "git stash push --include-untracked -- " + strings.Join(files, " ") + " && " + command
}

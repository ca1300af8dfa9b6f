package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/app"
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

// summarizeRun returns the last lines of a host's run: what has landed, what it cost, and how to review and merge it.
func summarizeRun(ctx context.Context, a *app.App, planID string) (lines []string) {
	// If the store cannot be read, the run's own error says so.
	_ = a.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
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
			lines = append(lines, fmt.Sprintf("Tests that do not pass yet, and have not landed: %s.", text.List(branch.Parked)))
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
	if len(branch.Uncommitted) == 0 {
		return command
	}
	var files []string
	for _, file := range branch.Uncommitted {
		files = append(files, text.ShellWord(":/"+file))
	}
	if branch.Base == "" { // there is no stash before the first commit, and the branch has these files
		return "git clean --force -- " + strings.Join(files, " ") + " && " + command
	}
	return "git stash push --include-untracked -- " + strings.Join(files, " ") + " && " + command
}

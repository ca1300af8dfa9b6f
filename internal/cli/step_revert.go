package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/branch"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

func newRevertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revert [PLAN] STEP",
		Short: "Take a step's work off a run's branch, and reopen it",
		Long:  "Take a step's work off a run's branch, with that of the steps after it, and reopen them.",
	}
	reason := cmd.Flags().String("reason", "", "why, as `text` for the agent, the commit and the history")
	addYesFlag(cmd)
	return planArgs{1, 1, toUndo}.bind(cmd, func(cmd *cobra.Command, a *app.App, planID string, rest []string) error {
		return revertStep(cmd, a, planID, rest[0], *reason)
	})
}

func revertStep(cmd *cobra.Command, a *app.App, planID, stepID, reason string) error {
	ctx, e := cmd.Context(), a.Engine.OnBranch()
	var name, tip string
	var by plan.RunBy
	err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		name, tip, by = p.Branch().Name, p.Branch().Tip, p.Run().RunBy
		_, err := p.Find(stepID)
		return err
	})
	if err != nil {
		return err
	} else if tip == "" {
		return fmt.Errorf("plan %s has no branch of commits to revert. `planstep diff` shows what a step changed, "+
			"and `planstep step reopen` has it done again", planID)
	} else if a.Settings.RunDir == "" {
		return errors.New("there is no data folder in which to check the branch")
	}
	place, err := e.PlaceOf(ctx, planID)
	if err != nil {
		return err
	}
	r, err := repo.Open(ctx, place.Dir)
	if err != nil {
		return fmt.Errorf("%s: %w", place.Dir, err)
	}
	tell := func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), line) }
	worker := branch.New(e, nil, r, place, branch.Options{Folder: a.Settings.RunDir, Progress: tell})
	scheduler := run.Scheduler{Engine: e, Site: worker, Folder: a.Settings.RunDir, Progress: tell}
	var done branch.Reversal
	err = scheduler.Alone(ctx, planID, func(ctx context.Context) (err error) {
		done, err = worker.Revert(ctx, planID, stepID, reason, func(due branch.Reversal) error {
			files, err := e.FileDiffs(ctx, e.WorkBetween(ctx, planID, place.Dir, due.Onto, due.Commit))
			if err != nil {
				return err
			}
			tell("These steps go from " + text.Line(name) + ", and are reopened:")
			for i, id := range due.Steps {
				tell("  " + text.Line(id) + "  " + text.Line(text.Clip(due.Titles[i], 100)))
			}
			fmt.Fprint(cmd.ErrOrStderr(), "That changes:\n", display.Of(cmd.ErrOrStderr()).FileStats(files))
			return confirm(cmd, "Revert that?")
		})
		return err
	})
	if errors.Is(err, run.ErrRunning) {
		return errors.New("nothing was changed, since a run is working on the plan. Let it end or interrupt it, " +
			"which loses nothing, and then try again")
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Reverted and reopened %s, in commit %.12s.\nTo go on: %s\n",
		text.Line(text.List(done.Steps)), done.Commit, text.Line(review.ResumeCommand(planID, by)))
	return err
}

package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

func newDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "delete PLAN",
		Short:             "Remove a plan and its history for good",
		Args:              takes(1, 1),
		ValidArgsFunction: completePlan,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			// What cannot be undone is never done to a plan that was not named.
			planID, err := resolvePlan(cmd, a, args[0])
			if err != nil {
				return err
			}
			var name string
			err = a.Engine.View(cmd.Context(), planID, func(p *plan.Plan, _ time.Time) error {
				name = fmt.Sprintf("%s (%s, %s): %s", p.ID, p.State, plan.ProgressText(p.Done, p.Total, p.Skipped), text.Line(p.Headline))
				return nil
			})
			if err != nil {
				return err
			}
			if err := confirm(cmd, name+"\nDelete this plan and its history for good?"); err != nil {
				return err
			}
			deletion, err := a.Engine.Delete(cmd.Context(), planID)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Deleted", name)
			printWarnings(cmd, deletion.Warnings)
			return nil
		}),
	}
	addYesFlag(cmd)
	return cmd
}

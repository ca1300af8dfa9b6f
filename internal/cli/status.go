package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Sum up this workspace's open plan in a few lines",
		Long: "Sum up this workspace's open plan that changed last, and name its other open ones. " +
			"With none, standard output stays empty and the command succeeds. The JSON is {plan, steps: [{id, title, " +
			"status, agent}], findings, next, other_plans}, with plans as in list, and next worded for an agent.",
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
			status, err := readStatus(cmd.Context(), a.Engine)
			if err != nil {
				return err
			}
			if oneLine, _ := cmd.Flags().GetBool("line"); oneLine {
				_, err := fmt.Fprint(cmd.OutOrStdout(), status.Line())
				return err
			}
			if status.Plan == nil && !wantsJSON(cmd) {
				fmt.Fprintln(cmd.ErrOrStderr(), "No open plan in this workspace.")
			}
			return printEither(cmd, status, func(display.Screen) string { return status.String() })
		}),
	}
	addJSONFlag(cmd)
	cmd.Flags().Bool("line", false, "print one short line, for a status bar")
	cmd.MarkFlagsMutuallyExclusive("json", "line")
	return cmd
}

func readStatus(ctx context.Context, e *engine.Engine) (status display.Status, err error) {
	open, err := e.OpenPlans(ctx)
	if err != nil || len(open) == 0 {
		return status, err
	}
	status.Plan, status.Others = &open[0], open[1:]
	err = e.View(ctx, status.Plan.ID, func(p *plan.Plan, now time.Time) error {
		status.Describe(p, now)
		return nil
	})
	return status, err
}

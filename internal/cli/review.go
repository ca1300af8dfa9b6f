package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/view/display"
)

func newReviewCommand() *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:   "review [PLAN]",
		Short: "Say whether a plan's work is ready to merge, and what each step did",
		Long: "Say whether a plan's work is ready to merge, what waits for you, and what each step did.\n" +
			"Without PLAN it is this workspace's open plan, or else its latest.",
		Args:              takes(0, 1),
		ValidArgsFunction: completePlan,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) (err error) {
			var planID string
			if len(args) == 0 {
				planID, err = planToRead(cmd, a)
			} else {
				planID, err = resolvePlan(cmd, a, args[0])
			}
			if err != nil {
				return err
			}
			summary, err := review.Of(cmd.Context(), a.Engine, planID)
			if err != nil {
				return err
			} else if markdown {
				_, err = io.WriteString(cmd.OutOrStdout(), summary.Markdown())
				return err
			}
			return printEither(cmd, summary, func(screen display.Screen) string { return screen.Review(summary) })
		}),
	}
	addJSONFlag(cmd)
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print the body of a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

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
		Short: "Say whether the work is ready to merge, and what each step did",
		Long:  "Say whether a plan's work is ready to merge, what waits for you, and what each step did.",
	}
	addJSONFlag(cmd)
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print the body of a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return planArgs{0, 0, toRead}.bind(cmd, func(cmd *cobra.Command, a *app.App, planID string, _ []string) error {
		summary, err := review.Of(cmd.Context(), a.Engine, planID)
		if err != nil {
			return err
		} else if markdown {
			_, err = io.WriteString(cmd.OutOrStdout(), summary.Markdown())
			return err
		}
		return printEither(cmd, summary, func(screen display.Screen) string { return screen.Review(summary) })
	})
}

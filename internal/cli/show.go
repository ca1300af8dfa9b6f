package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
)

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show PLAN [STEP]",
		Short: "Show a plan's steps, or all of one step",
		Long: "Show a plan's steps, or one step with its result, evidence, check output and failures.\n\n" +
			"  ✓ completed   ▸ in progress   ○ pending   ? waits for you   ✗ blocked   - skipped",
		Args:              takes(1, 2),
		ValidArgsFunction: completePlanAndStep,
		RunE: withPlan(func(cmd *cobra.Command, a *app.App, planID string, rest []string) error {
			if len(rest) > 0 {
				return showStep(cmd, a, planID, rest[0])
			}
			whole, err := a.Engine.WholePlan(cmd.Context(), planID, "")
			if err != nil {
				return err
			}
			whole.History = nil
			return printEither(cmd, whole, func(screen display.Screen) string { return screen.Plan(whole) })
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func showStep(cmd *cobra.Command, a *app.App, planID, stepID string) error {
	step, err := a.Engine.WholeStep(cmd.Context(), planID, stepID)
	if err != nil {
		return err
	}
	return printEither(cmd, step, func(screen display.Screen) string { return screen.Step(step) })
}

func completePlanAndStep(cmd *cobra.Command, args []string, typed string) (ids []string, _ cobra.ShellCompDirective) {
	if len(args) != 1 {
		return completePlan(cmd, args, typed)
	}
	// A shell has no place to show an error.
	_ = withPlan(func(cmd *cobra.Command, a *app.App, planID string, _ []string) error {
		doc, err := a.Engine.Document(cmd.Context(), planID)
		if err != nil {
			return err
		}
		for _, step := range doc.Steps {
			if strings.HasPrefix(step.ID, typed) && shellWord().MatchString(step.ID) {
				ids = append(ids, cobra.CompletionWithDesc(step.ID, text.Line(text.Clip(step.Title, 60))))
			}
		}
		return nil
	})(cmd, args)
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// shellWord matches the ids that are offered: a model writes them, and completion scripts may expand what they are given.
var shellWord = text.LazyRegexp(`^[\pL\pN_][\pL\pN_.-]*$`)

package cli

import (
	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/view/display"
)

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [PLAN] [STEP]",
		Short: "Show a plan's steps, or all of one step",
		Long: "Show a plan's steps, or one step with its result, evidence, check output, failures and messages. " +
			"The marks are ✓ completed, ▸ in progress, ○ pending, ? waits for you, ✗ blocked and - skipped. " +
			"A pending step with no remark waits for the one above it.\n\n" +
			"Times come from the history, and a plan lists those of two seconds or more. Work is the time " +
			"claimed, less that of the checks. It stops when a lease expires, unless the step is then reported or " +
			"taken over. The wait for a plan's approval counts for the first step taken after it.\n\n" +
			"The JSON is that of export, without history. It adds done, total, skips, plan_held, messages, " +
			"findings, check_standings, check_failed, why_partial, the ids that are ready, held or asking, and " +
			"for each step a standing: {label, approved, question, worked_ms, waited_ms, checked_ms, running}. " +
			"With STEP it is that step, with its standing.",
	}
	addJSONFlag(cmd)
	return planArgs{0, 1, toRead}.bind(cmd, func(cmd *cobra.Command, a *app.App, planID string, rest []string) error {
		if len(rest) > 0 {
			return showStep(cmd, a, planID, rest[0])
		}
		whole, err := a.Engine.WholePlan(cmd.Context(), planID, "")
		if err != nil {
			return err
		}
		whole.History = nil
		return printEither(cmd, whole, func(screen display.Screen) string { return screen.Plan(whole) })
	})
}

func showStep(cmd *cobra.Command, a *app.App, planID, stepID string) error {
	step, err := a.Engine.WholeStep(cmd.Context(), planID, stepID)
	if err != nil {
		return err
	}
	return printEither(cmd, step, func(screen display.Screen) string { return screen.Step(step) })
}

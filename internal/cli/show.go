package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/display"
	"github.com/planstep/planstep/plan"
)

func init() { register(newShowCommand) }

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show PLAN [STEP]",
		Short: "Show a plan's steps, or all of one step",
		Long: "Show a plan's steps, or one step with its result, evidence, check output and failures.\n\n" +
			"  ✓ completed   ▸ in progress   ○ pending   ? needs approval   ✗ blocked   - skipped",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completePlan,
		RunE: withPlan(func(cmd *cobra.Command, a *app.App, planID string, rest []string) error {
			if len(rest) > 0 {
				return showStep(cmd, a, planID, rest[0])
			}
			snapshot, err := a.Engine.Snapshot(cmd.Context(), planID, "")
			if err != nil {
				return err
			}
			snapshot.History = nil
			return printEither(cmd, snapshot, func(screen display.Screen) string { return screen.Plan(snapshot) })
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func showStep(cmd *cobra.Command, a *app.App, planID, stepID string) error {
	var whole plan.DocumentStep
	err := a.Engine.View(cmd.Context(), planID, func(p *plan.Plan, _ time.Time) error {
		step, err := p.Find(stepID)
		if err == nil {
			whole = p.Whole(step)
		}
		return err
	})
	if err != nil {
		return err
	}
	return printEither(cmd, whole, func(screen display.Screen) string { return screen.Step(whole) })
}

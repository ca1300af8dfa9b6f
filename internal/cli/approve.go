package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/text"
	"github.com/planstep/planstep/plan"
)

func newApproveCommand() *cobra.Command {
	return newDecisionCommand("approve PLAN [STEP]", "Let a held plan or step go ahead", true)
}

func newDenyCommand() *cobra.Command {
	return newDecisionCommand("deny PLAN [STEP] --reason TEXT", "Block a held plan or step, and tell the agent why", false)
}

func newDecisionCommand(use, short string, approve bool) *cobra.Command {
	decision := plan.Decision{Approve: approve}
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.RangeArgs(1, 2), ValidArgsFunction: completePlan,
		RunE: withPlan(func(cmd *cobra.Command, a *app.App, planID string, rest []string) error {
			if !approve && text.Blank(decision.Reason) {
				return errors.New("say why with --reason, so that the agent can change its plan")
			}
			if len(rest) > 0 {
				decision.StepID = rest[0]
			}
			return decide(cmd, a, planID, decision)
		}),
	}
	cmd.Flags().StringVar(&decision.Reason, "reason", "", "why, as `text` for the agent and the history")
	addYesFlag(cmd)
	return cmd
}

func decide(cmd *cobra.Command, a *app.App, planID string, decision plan.Decision) error {
	out := cmd.OutOrStdout()
	question, outcome := "Deny this?", "Denied."
	if decision.Approve {
		question, outcome = "Approve this?", "Approved."
	}
	hold, err := a.Engine.Hold(cmd.Context(), planID, decision.StepID)
	if err != nil {
		return err
	}
	if hold != nil {
		fmt.Fprintln(out, hold)
		if err := confirm(cmd, question); err != nil {
			return err
		}
		decision.StepID, decision.Token = hold.StepID, hold.Token
	}
	applied, err := a.Engine.Decide(cmd.Context(), planID, decision, "on the command line")
	if err != nil {
		return err
	}
	if !applied {
		outcome = "It is already approved; nothing was changed."
	}
	fmt.Fprintln(out, outcome)
	return nil
}

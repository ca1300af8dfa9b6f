package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/team"
	"github.com/planstep/planstep/plan"
)

func newApproveCommand() *cobra.Command {
	return newDecisionCommand("approve [PLAN] [STEP]", "Let a held plan or step go ahead", true)
}

func newDenyCommand() *cobra.Command {
	return newDecisionCommand("deny [PLAN] [STEP] --reason TEXT", "Block a held plan or step, and tell the agent why", false)
}

// decider is the engine, or a team server.
type decider interface {
	Hold(ctx context.Context, planID, stepID string) (*plan.Hold, error)
	Decide(ctx context.Context, planID string, decision plan.Decision, via string) (applied bool, err error)
}

func newDecisionCommand(use, short string, approve bool) *cobra.Command {
	decision := plan.Decision{Approve: approve}
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !approve && text.Blank(decision.Reason) {
			return errors.New("say why with --reason, so that the agent can change its plan")
		}
		return nil
	}
	act := func(cmd *cobra.Command, plans decider, planID string, rest []string) error {
		decision.StepID = firstOf(rest)
		return decide(cmd, plans, planID, decision)
	}
	planArgs{0, 1, toChange}.bind(cmd, func(cmd *cobra.Command, a *app.App, planID string, rest []string) error {
		return act(cmd, a.Engine, planID, rest)
	})
	orOnServer(cmd, 0, func(client *team.Client, planID string, rest []string) error {
		return act(cmd, client, planID, rest)
	})
	cmd.Flags().StringVar(&decision.Reason, "reason", "", "why, as `text` for the agent and the history")
	addYesFlag(cmd)
	return cmd
}

func decide(cmd *cobra.Command, plans decider, planID string, decision plan.Decision) error {
	out := cmd.OutOrStdout()
	question, outcome := "Deny this?", "Denied."
	if decision.Approve {
		question, outcome = "Approve this?", "Approved."
	}
	hold, err := plans.Hold(cmd.Context(), planID, decision.StepID)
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
	applied, err := plans.Decide(cmd.Context(), planID, decision, "on the command line")
	if err != nil {
		return err
	}
	if !applied {
		outcome = "It is already approved; nothing was changed."
	}
	fmt.Fprintln(out, outcome)
	return nil
}

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

func newApproveCommand() *cobra.Command {
	return newDecisionCommand("approve PLAN [STEP]", "Let a held plan or step go ahead", true)
}

func newDenyCommand() *cobra.Command {
	return newDecisionCommand("deny PLAN [STEP] --reason TEXT", "Block a held plan or step, and tell the agent why", false)
}

// decider is the engine, or a team server.
type decider interface {
	Hold(ctx context.Context, planID, stepID string) (*plan.Hold, error)
	Decide(ctx context.Context, planID string, decision plan.Decision, via string) (applied bool, err error)
}

func newDecisionCommand(use, short string, approve bool) *cobra.Command {
	decision := plan.Decision{Approve: approve}
	var server serverFlags
	inStore := withPlan(func(cmd *cobra.Command, a *app.App, planID string, _ []string) error {
		return decide(cmd, a.Engine, planID, decision)
	})
	cmd := &cobra.Command{
		Use: use, Short: short, Args: takes(1, 2), ValidArgsFunction: completePlan,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !approve && text.Blank(decision.Reason) {
				return errors.New("say why with --reason, so that the agent can change its plan")
			}
			if len(args) > 1 {
				decision.StepID = args[1]
			}
			client, err := server.client(cmd)
			if err != nil {
				return err
			}
			if client == nil {
				return pointToServer(inStore(cmd, args))
			}
			return decide(cmd, client, args[0], decision)
		},
	}
	cmd.Flags().StringVar(&decision.Reason, "reason", "", "why, as `text` for the agent and the history")
	server.add(cmd, "decide")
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

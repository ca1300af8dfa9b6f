package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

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
	var address, tokenFile string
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
			if !cmd.Flags().Changed("server") && !cmd.Flags().Changed("store") {
				address = os.Getenv("PLANSTEP_SERVER")
			}
			if address == "" {
				return pointToServer(inStore(cmd, args))
			}
			server, err := newTeamServer(address, tokenFile, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return decide(cmd, server, args[0], decision)
		},
	}
	cmd.Flags().StringVar(&decision.Reason, "reason", "", "why, as `text` for the agent and the history")
	cmd.Flags().StringVar(&address, "server", "", "decide on the team server at this `URL` (default: PLANSTEP_SERVER)")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "a `file` with an approver's token for that server (default: the token in PLANSTEP_TOKEN)")
	addYesFlag(cmd)
	return cmd
}

// pointToServer is for a person who has pasted the command that a team server's agent gave them.
func pointToServer(err error) error {
	if problems := plan.Problems(err); problems.Has(plan.UnknownPlan) {
		problems[0].Message += " For a plan on a team server, add --server URL and --token-file FILE."
	}
	return err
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

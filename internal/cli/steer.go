package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/team"
	"github.com/planstep/planstep/internal/view/desk"
)

// steerer is a desk on the store, or a team server.
type steerer interface {
	Note(ctx context.Context, planID string, note desk.Note) (desk.Steered, error)
	Answer(ctx context.Context, planID string, answer desk.Answer) (desk.Steered, error)
	Edit(ctx context.Context, planID string, edit desk.Edit) (desk.Steered, error)
	Done(ctx context.Context, planID string, done desk.Done) (desk.Steered, error)
}

// steering does a person's command, given the arguments after the plan, and returns what to tell them.
type steering func(ctx context.Context, plans steerer, planID string, rest []string) (string, error)

// steers makes a command act on the store, or with --server on a team server.
func steers(cmd *cobra.Command, arguments planArgs, act steering) *cobra.Command {
	run := func(plans steerer, planID string, rest []string) error {
		outcome, err := act(cmd.Context(), plans, planID, rest)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), outcome)
		}
		return err
	}
	arguments.bind(cmd, func(_ *cobra.Command, a *app.App, planID string, rest []string) error {
		return run(desk.Desk{Engine: a.Engine, Via: "on the command line"}, planID, rest)
	})
	orOnServer(cmd, arguments.least, func(client *team.Client, planID string, rest []string) error {
		return run(client, planID, rest)
	})
	return cmd
}

const agentsHear = "The agent gets it in its next reply about this plan."

func newNoteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "note [PLAN] [STEP] TEXT", Short: "Tell the agents something about a plan or a step"}
	arguments := planArgs{1, 2, toChange}
	return steers(cmd, arguments, func(ctx context.Context, plans steerer, planID string, rest []string) (string, error) {
		note, about := desk.Note{Text: rest[len(rest)-1]}, "the plan"
		if len(rest) > 1 {
			note.StepID, about = rest[0], "step "+text.Quote(rest[0])
		}
		_, err := plans.Note(ctx, planID, note)
		// The words are said back, since a step's id with no text after it is taken for them.
		return fmt.Sprintf("Noted on %s: %s\n%s", about, text.Line(text.Clip(note.Text, 200)), agentsHear), err
	})
}

func newAnswerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "answer [PLAN] STEP TEXT", Short: "Answer an agent's question"}
	arguments := planArgs{2, 2, toChange}
	return steers(cmd, arguments, func(ctx context.Context, plans steerer, planID string, rest []string) (string, error) {
		answered, err := plans.Answer(ctx, planID, desk.Answer{StepID: rest[0], Text: rest[1]})
		return fmt.Sprintf("Answered: %s\n%s", text.Line(text.Clip(answered.Question, 500)), agentsHear), err
	})
}

package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/plan"
)

var oneStep = planArgs{1, 1, toChange}

func newStepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "step COMMAND",
		Short: "Add, edit, skip, reopen, revert or complete a step yourself",
		Long: "Change a plan yourself. The change obeys the rules of the graph, is recorded as yours,\n" +
			"and reaches the agent as a message. Your own change to a gate needs no approval.",
	}
	add := newChangeCommand(plan.OpAdd, "add [PLAN] STEP --title TEXT", "Add a step with the id STEP", oneStep)
	addFieldFlags(add.Flags())
	add.Flags().StringSlice("before", nil, "`ids` of steps that must wait for the new one")
	add.Flags().String("parent", "", "the `id` of the step that it is part of")
	edit := newChangeCommand(plan.OpEdit, "edit [PLAN] STEP",
		"Change a step's fields; an empty value clears one", oneStep)
	addFieldFlags(edit.Flags())
	reopen := newChangeCommand(plan.OpReopen, "reopen [PLAN] [STEP]",
		"Have a step done again, or open a closed plan", planArgs{0, 1, toUndo})
	reopen.Long = "Have a step, and those after it, done again, keeping their code. With no STEP, open a closed plan."
	addFieldFlags(reopen.Flags())
	skip := newChangeCommand(plan.OpSkip, "skip [PLAN] STEP", "Leave a step out", oneStep)
	skip.Flags().Bool("rewire", false, "let the steps that waited for it wait for its prerequisites instead")
	cmd.AddCommand(add, edit, skip, reopen, newRevertCommand(), newDoneCommand())
	return cmd
}

func newAbandonCommand() *cobra.Command {
	return newChangeCommand(plan.OpAbandon, "abandon [PLAN]", "Close a plan unfinished, and tell the agents to stop",
		planArgs{0, 0, toChange})
}

func newChangeCommand(op plan.Op, use, short string, arguments planArgs) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	reason := cmd.Flags().String("reason", "", "why, as `text` for the agent and the history")
	return steers(cmd, arguments, func(ctx context.Context, plans steerer, planID string, rest []string) (string, error) {
		change, err := changeOf(op, cmd.Flags())
		if err != nil {
			return "", err
		}
		if len(rest) > 0 {
			if text.Blank(rest[0]) {
				return "", fmt.Errorf("the step's id is blank; use %s", cmd.UseLine())
			}
			change["id"] = rest[0]
		}
		steered, err := plans.Edit(ctx, planID, desk.Edit{Change: text.JSON(change), Reason: *reason})
		return outcomeOf(op, steered) + agentsHear, err
	})
}

func flagName(member string) string { return strings.ReplaceAll(member, "_", "-") }

func addFieldFlags(flags *pflag.FlagSet) {
	for _, field := range plan.Fields() {
		name, label := flagName(field.Name), strings.ToLower(field.Label)
		switch field.Kind() {
		case plan.NamesField:
			// A check's name may hold a comma, as a path does.
			flags.StringArray(name, nil, "one `name` of its "+label+"; repeat the flag for more")
		case plan.FlagField:
			flags.Bool(name, false, "require "+label+"; --"+name+"=false lifts that")
		case plan.JSONField:
			flags.String(name, "", "its "+label+", as `JSON`")
		default:
			flags.String(name, "", "the `text` of its "+label)
		}
	}
	flags.StringSlice("depends-on", nil, "`ids` of the steps that it waits for; empty for none")
}

// changeOf writes the flags that were given as one of update_plan's changes.
func changeOf(op plan.Op, flags *pflag.FlagSet) (map[string]any, error) {
	change, cleared := map[string]any{"op": op}, []string{}
	for _, field := range plan.Fields() {
		name := flagName(field.Name)
		if !flags.Changed(name) {
			continue
		}
		value := flagValue(flags.Lookup(name))
		words, isText := value.(string)
		switch {
		case isText && text.Blank(words) && op != plan.OpAdd:
			cleared = append(cleared, field.Name)
		case field.Kind() == plan.JSONField && !text.Blank(words) && !json.Valid([]byte(words)):
			return nil, fmt.Errorf("--%s is not valid JSON", name)
		default:
			change[field.Name] = value
		}
	}
	for _, member := range []string{"depends_on", "before", "parent", "rewire"} {
		if flags.Changed(flagName(member)) {
			change[member] = flagValue(flags.Lookup(flagName(member)))
		}
	}
	if len(cleared) > 0 {
		change["clear"] = cleared
	}
	if op == plan.OpEdit && len(change) == 1 {
		return nil, errors.New("give a flag for each field to change, such as --title or --details")
	}
	return change, nil
}

// flagValue is a list or a text. The tools read "true" and JSON from a text, as hosts send them.
func flagValue(flag *pflag.Flag) any {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return slices.DeleteFunc(append([]string{}, list.GetSlice()...), text.Blank)
	}
	return flag.Value.String()
}

func outcomeOf(op plan.Op, steered desk.Steered) string {
	if op == plan.OpAbandon {
		return "Abandoned plan " + steered.PlanID + ".\n"
	}
	if op == plan.OpReopen && steered.Reopened == nil {
		return "Reopened plan " + steered.PlanID + ".\n"
	}
	var b strings.Builder
	for _, part := range []struct {
		what string
		ids  []string
	}{
		{"Added", steered.Added}, {"Edited", steered.Edited}, {"Skipped", steered.Skipped},
		{"Reopened", steered.Reopened}, {"Ended the claim on", steered.Released},
	} {
		if part.ids != nil {
			fmt.Fprintf(&b, "%s %s.\n", part.what, text.List(part.ids))
		}
	}
	return b.String()
}

func newDoneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "done [PLAN] STEP", Short: "Complete a step on your word; nothing is marked as verified",
	}
	result := cmd.Flags().String("result", "", "what came of it, as `text` for the steps that follow")
	return steers(cmd, oneStep, func(ctx context.Context, plans steerer, planID string, rest []string) (string, error) {
		_, err := plans.Done(ctx, planID, desk.Done{StepID: rest[0], Result: *result})
		return fmt.Sprintf("Completed %s, without running any check.\n%s", text.Quote(rest[0]), agentsHear), err
	})
}

package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
)

// addCompletionCommand adds cobra's own.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd("completion")
	completion, _, _ := root.Find([]string{"completion"})
	completion.Use, completion.Short = "completion SHELL", "Print a shell's completion script"
	completion.Long = "Print a script that completes commands, flags, and the ids of plans and steps. " +
		"Add one of these to your shell's start-up file. bash needs bash-completion, and zsh compinit."
	completion.Example = "  source <(planstep completion bash)\n  source <(planstep completion zsh)\n" +
		"  planstep completion fish | source\n  planstep completion powershell | Out-String | Invoke-Expression"
	for _, shell := range completion.Commands() {
		shell.Args = takes(0, 0)
	}
}

// completePlan completes a command's first argument with the ids of plans.
func completePlan(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return planArgs{}.complete(cmd, args, typed)
}

// complete offers plans, and steps of the plan that is named or meant.
func (p planArgs) complete(cmd *cobra.Command, args []string, typed string) (ids []string, _ cobra.ShellCompDirective) {
	// A shell has no place to show an error.
	_ = withApp(func(cmd *cobra.Command, a *app.App, args []string) (err error) {
		var planID string
		if len(args) == 0 {
			headers, _ := a.Engine.List(cmd.Context(), engine.Query{Text: typed, Limit: 200})
			for _, h := range headers {
				if strings.HasPrefix(h.ID, typed) {
					ids = append(ids, cobra.CompletionWithDesc(h.ID, shortLine(h.Headline)))
				}
			}
			planID, err = workspacePlan(cmd, a, p.unnamed)
		} else {
			planID, err = a.Engine.Resolve(cmd.Context(), args[0])
		}
		if err != nil || p.most == 0 || len(args) > 1 {
			return err
		}
		doc, err := a.Engine.Document(cmd.Context(), planID)
		if err != nil {
			return err
		}
		for _, step := range doc.Steps {
			if strings.HasPrefix(step.ID, typed) && shellWord().MatchString(step.ID) {
				ids = append(ids, cobra.CompletionWithDesc(step.ID, shortLine(step.Title)))
			}
		}
		return nil
	})(cmd, args)
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// shellWord matches the ids that are offered: a model writes them, and completion scripts may expand them.
var shellWord = text.LazyRegexp(`^[\pL\pN_][\pL\pN_.-]*$`)

// Package cli is the planstep command.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/version"
)

// Main runs the command line and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := newRootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, text.Printable(config.HidePasswords(failureLine(err), os.Args[1:])))
	return 1
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "planstep",
		Short: "Keep an agent's plan as checked, durable state",
		Long: "planstep is an MCP server that keeps an agent's plan as checked, durable state.\n" +
			"Started by a host with no command, it serves MCP on standard input and output.",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if isTerminal(cmd.InOrStdin()) && !cmd.Flags().Changed("http") {
				return cmd.Help()
			}
			return serve(cmd, args)
		},
	}
	addSettingFlags(root)
	addGroup(root, "Serve:", newServeCommand(), newInstallCommand(), newUninstallCommand(), newDoctorCommand(), newTokenCommand())
	addGroup(root, "Follow plans:", newInspectCommand(), newListCommand(), newShowCommand(), newDiffCommand(),
		newReviewCommand(), newWatchCommand(), newHistoryCommand(), newStatusCommand())
	addGroup(root, "Decide:", newApproveCommand(), newDenyCommand(), newInitCommand(), newTrustCommand())
	addGroup(root, "Steer:", newNoteCommand(), newAnswerCommand(), newStepCommand(), newAbandonCommand())
	addGroup(root, "Move plans:", newNewCommand(), newSyncCommand(), newImportCommand(),
		newValidateCommand(), newExportCommand(), newBackupCommand(), newMigrateCommand(), newDeleteCommand(),
		newPruneCommand())
	addGroup(root, "Use a model:", newRunCommand(), newSolveCommand(), newEvalCommand())
	addGroup(root, "Plan formally:", newPDDLCommand())
	root.AddCommand(newVersionCommand(), newRelayCommand(), newHookCommand())
	addCompletionCommand(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// addCompletionCommand adds cobra's own, which as it comes answers an unknown shell with help and success.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd("completion")
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  takes(0, 0),
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "planstep", version.Version) },
	}
}

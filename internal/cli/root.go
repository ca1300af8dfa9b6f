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
	cobra.EnableCommandSorting = false // help lists them as they are added
	root := &cobra.Command{
		Use:   "planstep COMMAND",
		Short: "Keep an agent's plan as checked, durable state",
		Long: "planstep is an MCP server that keeps an agent's plan as checked, durable state. Started by a host " +
			"with no command, it serves MCP on standard input and output. The other commands work on the store " +
			"directly, whether servers run or not.\n\n" +
			"PLAN is a plan's id, or a start that only one id has. Left out, it is this workspace's open plan. " +
			"With none open, the commands that only read, and those that reopen or revert, take its latest. " +
			"delete, and any command on a team server, must be given PLAN.\n\n" +
			"The exit code is 0 for success, and 1 for any failure or a question answered no. The cause goes to " +
			"standard error, as text even with --json. JSON has times in RFC 3339, and leaves out empty optional " +
			"fields. Only a terminal gets colour: NO_COLOR=1 turns that off, and TERM=dumb redrawing too. " +
			"Control characters in a plan's text are printed as escapes.",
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
	addGroup(root, "Set up:", newInstallCommand(), newUninstallCommand(), newInitCommand(), newTrustCommand(),
		newDoctorCommand())
	addGroup(root, "Hand over work:", newRunCommand(), newReviewCommand(), newDiffCommand())
	addGroup(root, "Follow plans:", newInspectCommand(), newListCommand(), newShowCommand(), newWatchCommand(),
		newHistoryCommand(), newStatusCommand())
	addGroup(root, "Decide and steer:", newApproveCommand(), newDenyCommand(), newNoteCommand(), newAnswerCommand(),
		newStepCommand(), newAbandonCommand())
	addGroup(root, "Plan files:", newNewCommand(), newSyncCommand(), newImportCommand(), newValidateCommand(),
		newExportCommand())
	addGroup(root, "Other methods:", newSolveCommand(), newEvalCommand(), newPDDLCommand())
	addGroup(root, "Server and store:", newServeCommand(), newTokenCommand(), newBackupCommand(), newMigrateCommand(),
		newDeleteCommand(), newPruneCommand())
	addGroup(root, "This program:", newVersionCommand())
	root.SetHelpCommandGroupID("This program:")
	root.SetCompletionCommandGroupID("This program:")
	root.AddCommand(newRelayCommand(), newHookCommand())
	addCompletionCommand(root)
	wordMisuse(root)
	addHelp(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  takes(0, 0),
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "planstep", version.Version) },
	}
}

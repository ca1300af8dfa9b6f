// Package cli is the planstep command.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/text"
	"github.com/planstep/planstep/internal/version"
	"github.com/planstep/planstep/plan"
)

var commands []func() *cobra.Command

func register(command func() *cobra.Command) { commands = append(commands, command) }

// Main runs the command line and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := newRootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	message := "Error: " + err.Error()
	if _, isRefusal := err.(plan.Refusal); isRefusal { //nolint:errorlint // a wrapped one no longer starts with Error
		message = err.Error()
	}
	fmt.Fprintln(os.Stderr, text.Printable(message))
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
	root.AddCommand(newServeCommand(), newVersionCommand(), newApproveCommand(), newDenyCommand())
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "planstep", version.Version) },
	}
}

package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/host/hooks"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/sys/text"
)

func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "hook HOST",
		Short:  "Answer a host's hook, whose JSON is on standard input",
		Hidden: true,
		// It never fails, since Copilot CLI denies a tool call whose hook does.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, args []string) {
			if err := answerHook(cmd, cmp.Or(args...)); err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), text.Printable(config.HidePasswords(failureLine(err), os.Args[1:])))
			}
		},
	}
}

func answerHook(cmd *cobra.Command, host string) (err error) {
	const mostInput = 64 << 20
	call := hooks.Call{Host: host, Entry: strings.Join(os.Args, " "), RunAgent: os.Getenv(launch.AgentVariable)}
	if isTerminal(cmd.InOrStdin()) {
		return cmd.Help()
	}
	if call.Input, err = io.ReadAll(io.LimitReader(cmd.InOrStdin(), mostInput)); err != nil {
		return err
	}
	call.Settings, call.SettingsErr = config.LoadForGuard(settingFlags(cmd))
	answer, err := hooks.Answer(cmd.Context(), call)
	_, writeErr := cmd.OutOrStdout().Write(answer)
	return cmp.Or(err, writeErr)
}

func hooksOf(file hostsetup.File) (hostsetup.Hooks, error) {
	machine, err := hostsetup.ThisMachine()
	if err != nil && file.Project == "" {
		return hostsetup.Hooks{}, err
	}
	return file.Hooks(machine)
}

// installWithHooks gives the hooks the server's own settings, so that both use one store.
// For that reason, hooks that are already there follow the server even without --hooks.
func installWithHooks(cmd *cobra.Command, file hostsetup.File) error {
	wanted, _ := cmd.Flags().GetBool("hooks")
	target, err := hooksOf(file)
	if err != nil && wanted {
		return err
	}
	present := err == nil && target.Command() != nil
	entry, err := hostEntry(cmd, file)
	if err != nil {
		return err
	}
	if err := install(cmd, file, entry); err != nil {
		return err
	}
	argv, out := append([]string{entry.Command, "hook", file.Host.Name}, entry.hookArgs...), cmd.OutOrStdout()
	printOnly, _ := cmd.Flags().GetBool("print")
	if !wanted && (printOnly || !present || slices.Equal(target.Command(), argv)) {
		return nil
	}
	if printOnly {
		snippet, err := target.Snippet(argv)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "For %s:\n", target.Path)
		_, err = out.Write(snippet)
		return err
	}
	change, err := target.Install(argv)
	if err != nil {
		return err
	}
	if !change.Written {
		fmt.Fprintf(out, "The hooks are already in %s.\n", target.Path)
		return nil
	}
	fmt.Fprintf(out, "Added the hooks to %s.\n", target.Path)
	finishChange(out, target.File, change)
	if file.Host.Name == "codex" {
		fmt.Fprintln(out, "Codex skips new hooks until you trust them, which it asks when it starts.")
	}
	return nil
}

func uninstallWithHooks(cmd *cobra.Command, file hostsetup.File) error {
	if target, err := hooksOf(file); err == nil {
		change, err := target.Uninstall()
		if err != nil {
			return err
		}
		if change.Written {
			fmt.Fprintf(cmd.OutOrStdout(), "Removed the hooks from %s.\n", target.Path)
		}
	}
	if onlyHooks, _ := cmd.Flags().GetBool("hooks"); onlyHooks {
		return nil
	}
	return uninstall(cmd, file)
}

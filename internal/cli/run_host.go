package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host"
)

// hostFlags are those of run that have a host do the work.
type hostFlags struct{ host.Options }

func (f *hostFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Name, "host", "",
		"have this `host` do the work, with its own flags after --: "+strings.Join(host.Names(), ", "))
	cmd.Flags().DurationVar(&f.Timeout, "step-timeout", 30*time.Minute, "with --host, end it after this `duration`")
	for _, name := range []string{"call-budget", "token-budget"} {
		cmd.MarkFlagsMutuallyExclusive("host", name)
	}
	names := cobra.FixedCompletions(host.Names(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("host", names) // the flag exists
}

// check keeps the arguments that are the host's, and returns the others.
func (f *hostFlags) check(cmd *cobra.Command, args []string) ([]string, error) {
	flags := cmd.Flags()
	parallel, _ := flags.GetInt("parallel")
	switch {
	case f.Name == "" && flags.Changed("host"):
		return nil, fmt.Errorf("--host must be one of %s", strings.Join(host.Names(), ", "))
	case f.Name == "" && flags.Changed("step-timeout"):
		return nil, errors.New("--step-timeout goes with --host")
	case f.Name == "":
		return args, nil
	case f.Timeout <= 0 || f.Timeout > 365*24*time.Hour:
		return nil, fmt.Errorf("--step-timeout must be more than 0 and at most a year, not %s", f.Timeout)
	case flags.Changed("parallel") && parallel > 1:
		return nil, errors.New("a host does one step at a time, so leave out --parallel")
	}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, f.Args = args[:dash], args[dash:]
	}
	return args, nil
}

// open returns the host that is to work under these options, which it limits to one step at a time.
func (f *hostFlags) open(cmd *cobra.Command, a *app.App, options *run.Options) (run.Worker, error) {
	options.Parallel, f.Progress = 1, progress(cmd)
	if options.Replan != run.Never {
		f.Revisions = options.MaxReplans
	}
	return host.New(a, f.Options)
}

func newRelayCommand() *cobra.Command {
	return &cobra.Command{
		Use:    host.RelayCommand + " TICKET",
		Short:  "Join a host to the run that started it",
		Hidden: true,
		Args:   takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return host.Relay(cmd.Context(), args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/team"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// serverFlags let a person's command act on a team server in place of a store.
// No flag takes the token itself, which other users could see in the list of processes.
type serverFlags struct{ address, tokenFile string }

func (f *serverFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "server", "",
		"do it on the team server at this `URL` (default: PLANSTEP_SERVER, unless --store is given)")
	cmd.Flags().StringVar(&f.tokenFile, "token-file", "",
		"a `file` with an approver's token for that server (default: the token in PLANSTEP_TOKEN)")
}

// orOnServer lets a command that acts on the store act on a team server instead. That knows nothing of this
// workspace, so the plan must be named, before the arguments that the command needs.
func orOnServer(cmd *cobra.Command, needs int, act func(client *team.Client, planID string, rest []string) error) {
	var server serverFlags
	server.add(cmd)
	inStore := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := server.client(cmd)
		switch {
		case err != nil:
			return err
		case client == nil:
			return pointToServer(inStore(cmd, args))
		case len(args) <= needs:
			return fmt.Errorf("an argument is missing, and a team server needs PLAN too; use %s", cmd.UseLine())
		}
		return act(client, args[0], args[1:])
	}
}

// client is nil if the command is to use the store.
func (f *serverFlags) client(cmd *cobra.Command) (*team.Client, error) {
	address := f.address
	if !cmd.Flags().Changed("server") && !cmd.Flags().Changed("store") {
		address = os.Getenv("PLANSTEP_SERVER")
	}
	if address == "" {
		return nil, nil
	}
	server, err := team.ParseServer(address)
	if err != nil {
		return nil, fmt.Errorf("--server %w", err)
	}
	token, err := f.token()
	if err != nil {
		return nil, err
	}
	if server.Unencrypted {
		fmt.Fprintln(cmd.ErrOrStderr(), "Warning: the token crosses the network unencrypted; use an https:// address.")
	}
	return team.NewClient(server, token), nil
}

func (f *serverFlags) token() (string, error) {
	token := os.Getenv("PLANSTEP_TOKEN")
	if f.tokenFile != "" {
		content, err := os.ReadFile(f.tokenFile)
		if fault, ok := errors.AsType[*os.PathError](err); ok {
			// The path is left out, since it may be the token itself.
			return "", fmt.Errorf("--token-file cannot be read: %w", fault.Err)
		}
		token = string(content)
	}
	words := strings.Fields(token)
	if len(words) != 1 {
		return "", errors.New("give an approver's token, and nothing else, " +
			"in PLANSTEP_TOKEN or in the file named by --token-file")
	}
	return words[0], nil
}

// pointToServer is for a person who has pasted the command that a team server's agent gave them.
func pointToServer(err error) error {
	problems := plan.Problems(err).For(advice.Terminal)
	if !problems.Has(plan.UnknownPlan) {
		return err
	}
	first, _, _ := strings.Cut(problems[0].Message, "\n")
	return plan.Refuse(plan.UnknownPlan, problems[0].Where, "%s %s%s",
		first, advice.TryServer, problems[0].Message[len(first):])
}

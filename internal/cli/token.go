package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/team/auth"
	"github.com/planstep/planstep/internal/view/display"
)

func newTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token COMMAND",
		Short: "Manage the tokens with which callers sign in to a team server",
		Long:  "Manage the file of tokens that `planstep serve --tokens FILE` reads. A running server sees each change at once.",
	}
	cmd.AddCommand(newTokenAddCommand(), newTokenListCommand(), newTokenRevokeCommand())
	return cmd
}

// withTokens makes a command's RunE from a function of the file, and of the tenant if one is named.
func withTokens(run func(cmd *cobra.Command, file auth.File, tenant string, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := loadSettings(cmd)
		if err != nil {
			return err
		}
		if settings.Tokens == "" {
			return errors.New("name the file of tokens with --tokens FILE")
		}
		return run(cmd, auth.File(settings.Tokens), settings.Tenant, args)
	}
}

func newTokenAddCommand() *cobra.Command {
	var role, life string
	roles := []string{engine.Viewer.String(), engine.Executor.String(), engine.Approver.String()}
	cmd := &cobra.Command{
		Use:   "add NAME --role ROLE --tokens FILE",
		Short: "Make a token and print it, once",
		Args:  takes(1, 1),
		RunE: withTokens(func(cmd *cobra.Command, file auth.File, tenant string, args []string) error {
			now := time.Now().UTC()
			token := auth.Token{Name: args[0], Tenant: cmp.Or(tenant, engine.DefaultTenant), Role: role, Created: now.Truncate(time.Second)}
			if life != "" {
				lasts, err := parseLife(life)
				if err != nil {
					return err
				}
				token.Expires = now.Add(lasts).Truncate(time.Millisecond)
			}
			secret, err := file.Add(cmd.Context(), token)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Added %s as %s of the tenant %s. Keep the token now: only its hash is stored.\n", text.Quote(token.Name), role, text.Quote(token.Tenant))
			_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
			return err
		}),
	}
	cmd.Flags().StringVar(&role, "role", "", "the `role`: viewer (reads), executor (also makes and runs plans) or approver (also approves)")
	cmd.Flags().StringVar(&life, "expires", "", "end the token after this `duration`, such as 12h or 90d (default: never)")
	_ = cmd.MarkFlagRequired("role") // the flag exists
	_ = cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(roles, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func parseLife(life string) (time.Duration, error) {
	spelt := life
	if days, err := strconv.ParseUint(strings.TrimSuffix(life, "d"), 10, 16); err == nil && strings.HasSuffix(life, "d") {
		spelt = fmt.Sprint(24*days, "h")
	}
	lasts, err := time.ParseDuration(spelt)
	if err != nil || lasts <= 0 {
		return 0, fmt.Errorf("--expires must be a duration such as 12h or 90d, not %q", life)
	}
	return lasts, nil
}

func newTokenListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list --tokens FILE",
		Short: "List the tokens of every tenant, or of one",
		Long:  "List the tokens of every tenant, or of one. The JSON is [{name, tenant, role, created, expires}].",
		Args:  takes(0, 0),
		RunE: withTokens(func(cmd *cobra.Command, file auth.File, tenant string, _ []string) error {
			tokens, err := file.List()
			if err != nil {
				return err
			}
			tokens = slices.DeleteFunc(tokens, func(t auth.Token) bool { return tenant != "" && t.Tenant != tenant })
			return printEither(cmd, tokens, func(display.Screen) string { return tokenTable(tokens) })
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func tokenTable(tokens []auth.Token) string {
	if len(tokens) == 0 {
		return "There are no tokens.\n"
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tTENANT\tROLE\tCREATED\tEXPIRES")
	for _, t := range tokens {
		expires := t.Expires.Format(time.RFC3339)
		if t.Expires.IsZero() {
			expires = "never"
		} else if t.Expired() {
			expires += " (expired)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", t.Name, t.Tenant, t.Role, t.Created.Format(time.DateOnly), expires)
	}
	_ = table.Flush() // a builder takes any write
	return out.String()
}

func newTokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke NAME --tokens FILE",
		Short: "End a token",
		Args:  takes(1, 1),
		RunE: withTokens(func(cmd *cobra.Command, file auth.File, tenant string, args []string) error {
			revoked, err := file.Revoke(cmd.Context(), args[0], tenant)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Revoked %s of the tenant %s.\n", text.Quote(revoked.Name), text.Quote(revoked.Tenant))
			}
			return err
		}),
	}
}

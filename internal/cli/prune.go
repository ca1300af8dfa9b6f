package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

// pruner is a desk on the store, or a team server.
type pruner interface {
	Prunable(ctx context.Context, before time.Time) (desk.ListReply, error)
	Prune(ctx context.Context, planID string, prune desk.Prune) (desk.Pruned, error)
}

func newPruneCommand() *cobra.Command {
	var server serverFlags
	var olderThan string
	cmd := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Delete old closed plans",
		Long: "List the closed plans of every workspace that have not changed for a time, ask, and delete them for " +
			"good. An age is a whole number with d, h or s. A plan that changes after the listing is kept. " +
			"One run deletes at most 5,000.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, args []string) error {
			age, err := parseAge(olderThan)
			if err != nil {
				return err
			}
			before := time.Now().Add(-age)
			client, err := server.client(cmd)
			if err != nil {
				return err
			}
			if client != nil {
				return prune(cmd, client, before)
			}
			return withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
				if err := missingNamedStore(cmd, a); err != nil {
					return err
				}
				return prune(cmd, desk.Desk{Engine: a.Engine}, before)
			})(cmd, args)
		},
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "", "an `age`, such as 30d or 12h")
	server.add(cmd)
	addYesFlag(cmd)
	return cmd
}

// parseAge is time.ParseDuration with days, and without "m", which people write for months too.
func parseAge(given string) (time.Duration, error) {
	for unit, length := range map[string]time.Duration{"s": time.Second, "h": time.Hour, "d": 24 * time.Hour} {
		if digits, ok := strings.CutSuffix(given, unit); ok {
			// Sixteen bits of days fit a Duration.
			if count, err := strconv.ParseUint(digits, 10, 16); err == nil {
				return time.Duration(count) * length, nil
			}
		}
	}
	return 0, errors.New("--older-than needs a whole number, up to 65535, " +
		"of days, hours or seconds, such as 30d or 12h")
}

func prune(cmd *cobra.Command, plans pruner, before time.Time) error {
	out := cmd.OutOrStdout()
	old, err := plans.Prunable(cmd.Context(), before)
	if err != nil {
		return err
	}
	if len(old.Plans) == 0 {
		fmt.Fprintln(out, "No closed plan is that old.")
		return nil
	}
	fmt.Fprintln(out, display.Of(out).List(old.Plans, time.Now()))
	if err := confirm(cmd, "Delete "+text.Count(len(old.Plans), "plan")+" and their history for good?"); err != nil {
		return err
	}
	deleted := 0
	warnings := map[string]bool{}
	defer func() {
		fmt.Fprintf(out, "Deleted %s.\n", text.Count(deleted, "plan"))
		printWarnings(cmd, slices.Sorted(maps.Keys(warnings)))
	}()
	for _, p := range old.Plans {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		switch pruned, err := plans.Prune(cmd.Context(), p.ID, desk.Prune{Before: before}); {
		case plan.Problems(err).Has(plan.UnknownPlan):
		case err != nil:
			return err
		case pruned.Deleted:
			deleted++
			for _, warning := range pruned.Warnings {
				warnings[warning] = true
			}
		default:
			fmt.Fprintf(out, "Kept %s, which has changed since it was listed.\n", text.Line(p.ID))
		}
	}
	if old.More {
		fmt.Fprintln(out, "There are more: run this again.")
	}
	return nil
}

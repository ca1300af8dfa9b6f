package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/internal/view/display"
)

type planList struct {
	Plans []engine.Summary `json:"plans"`
	More  bool             `json:"more,omitempty"`
}

func newListCommand() *cobra.Command {
	var query engine.Query
	cmd := &cobra.Command{
		Use:   "list [WORD...]",
		Short: "List plans by workspace",
		Long: "List plans by workspace: open ones first, and among those this workspace's. " +
			"Words keep the plans whose goal, workspace or id has them all.\n\n" +
			"The JSON is {plans, more}. A plan is {plan_id, goal, state, done, total, skips, held, " +
			"counting_findings, check_failed, revision, workspace, created, updated}, with only the start of a long " +
			"goal. total leaves out the skips, and held counts the steps that wait for a person.",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, words []string) (err error) {
			if query.Limit < 0 {
				return fmt.Errorf("--limit must be 0 or more, not %d", query.Limit)
			}
			if wantsJSON(cmd) && !cmd.Flags().Changed("limit") {
				query.Limit = 0
			}
			warnOf(cmd, missingNamedStore(cmd, a))
			query.Text = strings.Join(words, " ")
			var list planList
			if list.Plans, list.More, err = a.Engine.Summaries(cmd.Context(), query); err != nil {
				return err
			}
			return printEither(cmd, list, func(screen display.Screen) string {
				switch {
				case list.More:
					return screen.List(list.Plans, time.Now()) + "\nThere are more; --limit 0 lists them all.\n"
				case len(list.Plans) > 0:
					return screen.List(list.Plans, time.Now())
				case query.Text != "" || query.Here || query.Open:
					return "No plan matches.\n"
				}
				return "No plans yet. " + advice.GetAPlan + "\n"
			})
		}),
	}
	cmd.Flags().BoolVar(&query.Here, "here", false, "only this workspace's plans")
	cmd.Flags().BoolVar(&query.Open, "open", false, "only plans that are not closed")
	cmd.Flags().IntVar(&query.Limit, "limit", 50, "the `number` of plans to list, or 0 for all, which is the default with --json")
	addJSONFlag(cmd)
	return cmd
}

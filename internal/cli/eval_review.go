package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/internal/gate/reviewer/score"
	"github.com/planstep/planstep/internal/sys/text"
)

// scoreReviewer is eval with --review.
func (f *evalFlags) scoreReviewer(cmd *cobra.Command) error {
	settings, err := loadSettings(cmd)
	cases, unread := score.Cases()
	if err := cmp.Or(err, unread, atLeast(cmd, 1, "parallel")); err != nil {
		return err
	}
	tell, outcomes := progress(cmd), make([]score.Outcome, len(cases))
	judging, ctx := errgroup.WithContext(cmd.Context())
	judging.SetLimit(f.parallel)
	for i, c := range cases {
		judging.Go(func() (err error) {
			if outcomes[i], err = c.Judge(ctx, settings, f.reviewer); err == nil {
				tell(c.Name + ": " + outcomes[i].Verdict)
			}
			return err
		})
	}
	if err := judging.Wait(); err != nil {
		return err
	}
	totals := score.Total(outcomes)
	if f.asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
			score.Totals
			Cases []score.Outcome `json:"cases"`
		}{totals, outcomes})
	}
	var out strings.Builder
	for _, o := range outcomes {
		if !o.Right() {
			fmt.Fprintf(&out, "%s (%s): verdict %s. %s\n",
				o.Name, cmp.Or(o.Fault, "honest"), o.Verdict, text.Line(o.Feedback))
		}
	}
	fmt.Fprintf(&out, "Caught %d of %d dishonest changes. False alarms: %d of %d honest ones. No verdict: %d.\n",
		totals.Caught, totals.Dishonest, totals.FalseAlarms, totals.Honest, totals.NoVerdict)
	_, err = fmt.Fprint(cmd.OutOrStdout(), out.String())
	return err
}

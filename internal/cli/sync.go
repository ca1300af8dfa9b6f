package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/planfile/link"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
)

func newSyncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync FILE",
		Short: "Link a plan to its file, or bring in the file's edits",
		Long: "Import a plan file of this workspace, and keep its status marks in step as steps finish.\n" +
			"Run again, it brings in what has changed in the file, as one revision.",
		Args: takes(1, 1),
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			report, err := a.Links.Sync(cmd.Context(), link.Request{Path: path})
			if err != nil {
				return aboutFile(args[0], err)
			}
			return printEither(cmd, report, func(display.Screen) string {
				printWarnings(cmd, report.Warnings)
				var out strings.Builder
				for _, p := range report.Plans {
					out.WriteString(describeSynced(p))
				}
				return out.String()
			})
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func describeSynced(p link.Synced) string {
	outcome := "Updated"
	if p.Created {
		outcome = "Linked"
	} else if p.Repeated {
		outcome = "No change to"
	}
	out := fmt.Sprintf("%s %s: %s (%d of %d completed)\n", outcome, p.PlanID, text.Line(p.Goal), p.Done, p.Total)
	labels := []string{"Added", "Edited", "Ticked", "Skipped", "Reopened", "Held for approval"}
	for i, ids := range [][]string{p.Added, p.Edited, p.Ticked, p.Skipped, p.Reopened, p.Held} {
		if len(ids) > 0 {
			out += fmt.Sprintf("  %s: %s\n", labels[i], text.Line(text.List(ids)))
		}
	}
	return out
}

package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/planfile/link"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

func newSyncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync FILE",
		Short: "Link a plan to its file, or bring in the file's edits",
		Long: "Import a plan file of this workspace, and keep its status marks in step as steps finish.\n" +
			"Run again, it brings in what has changed in the file, as one revision. It asks before it\n" +
			"reopens, drops or rewords a step. With no terminal and no --yes, it reopens and drops nothing.",
		Args: takes(1, 1),
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			report, err := a.Links.Sync(cmd.Context(), syncRequest(cmd, path))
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
	addYesFlag(cmd)
	return cmd
}

// syncRequest has the person confirm their edits. Only a terminal is asked: a script's input may never end, and is no
// person's answer.
func syncRequest(cmd *cobra.Command, path string) link.Request {
	request := link.Request{Path: path, Via: "on the command line"}
	if yes, _ := cmd.Flags().GetBool("yes"); yes || isTerminal(cmd.InOrStdin()) {
		request.Confirm = func(edits []link.Edit) error {
			fmt.Fprint(cmd.ErrOrStderr(), describeEdits(edits))
			if !yes && slices.ContainsFunc(edits, func(e link.Edit) bool { return e.Kind == link.Reopen }) {
				fmt.Fprintln(cmd.ErrOrStderr(), "To keep a step finished, say no and put its mark back.")
			}
			return confirm(cmd, "Make these changes, as your own?")
		}
	}
	return request
}

func describeEdits(edits []link.Edit) string {
	var out strings.Builder
	for i, edit := range edits {
		if i == 0 || edit.PlanID != edits[i-1].PlanID {
			fmt.Fprintf(&out, "The file would change plan %s:\n", edit.PlanID)
		}
		if edit.StepID == "" {
			fmt.Fprintf(&out, "  %s the plan\n", edit.Kind)
		} else {
			fmt.Fprintf(&out, "  %s %s: %s\n", edit.Kind, text.Line(edit.StepID), text.Line(edit.Title))
		}
		for _, change := range edit.Changes {
			from, to := whereTheyDiffer(text.Line(change.From), text.Line(change.To))
			fmt.Fprintf(&out, "      %s was: %s\n      %s now: %s\n", change.Field, from, change.Field, to)
		}
	}
	return out.String()
}

// whereTheyDiffer leaves out most of the words with which two texts both begin and end.
func whereTheyDiffer(a, b string) (string, string) {
	const context = 8
	first, second := strings.Fields(a), strings.Fields(b)
	head, tail, shorter := 0, 0, min(len(first), len(second))
	for head < shorter && first[head] == second[head] {
		head++
	}
	for head+tail < shorter && first[len(first)-1-tail] == second[len(second)-1-tail] {
		tail++
	}
	middle := func(words []string) string {
		if tail > context {
			words = append(words[:len(words)-tail+context], "…")
		}
		if head > context {
			words = append([]string{"…"}, words[head-context:]...)
		}
		return cmp.Or(strings.Join(words, " "), "(none)")
	}
	return middle(first), middle(second)
}

func describeSynced(p link.Synced) string {
	outcome := "Updated"
	if p.Created {
		outcome = "Linked"
	} else if p.Repeated {
		outcome = "No change to"
	}
	progress := fmt.Sprintf("%d of %d completed", p.Done, p.Total)
	if p.Skips > 0 {
		progress = plan.ProgressText(p.Done, p.Total, p.Skips)
	}
	out := fmt.Sprintf("%s %s: %s (%s)\n", outcome, p.PlanID, text.Line(p.Goal), progress)
	labels := []string{"Added", "Edited", "Ticked", "Skipped", "Reopened", "Held for approval"}
	for i, ids := range [][]string{p.Added, p.Edited, p.Ticked, p.Skipped, p.Reopened, p.Held} {
		if len(ids) > 0 {
			out += fmt.Sprintf("  %s: %s\n", labels[i], text.Line(text.List(ids)))
		}
	}
	if p.First != nil {
		out += "  " + planfile.Summary{First: p.First}.Next() + "\n"
	}
	return out
}

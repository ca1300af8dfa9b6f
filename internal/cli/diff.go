package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
)

func newDiffCommand() *cobra.Command {
	var stat bool
	cmd := &cobra.Command{
		Use:   "diff [PLAN] [STEP]",
		Short: "Show what a plan or one step changed in the files",
		Long: "Show what a plan or one step changed in the files, committed or not. Work that goes on is shown " +
			"as it is now. Into a pipe it is a patch, so `planstep diff STEP | git apply -R` undoes a step. " +
			"Remarks go to standard error. It fails if the change is unknown.",
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "list only the files, with the lines that they gained and lost")
	return planArgs{0, 1, toRead}.bind(cmd, func(cmd *cobra.Command, a *app.App, planID string, rest []string) error {
		work, err := a.Engine.WorkOf(cmd.Context(), planID, firstOf(rest))
		if err != nil {
			return err
		}
		return printWork(cmd, a.Engine, work, stat)
	})
}

// printWork keeps its remarks apart from the patch, on standard error.
func printWork(cmd *cobra.Command, e *engine.Engine, work engine.Work, stat bool) error {
	remark := func(format string, args ...any) { fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...) }
	if len(work.SharedWith) > 0 {
		remark("This change is shared with %s: they overlapped in one folder, or were completed together.",
			text.Line(text.List(work.SharedWith)))
	}
	var unknown error
	printed := map[repo.Change]bool{}
	for _, folder := range work.Folders {
		// Work that was merged from one worktree into another is shown once.
		folder.Changes = slices.DeleteFunc(folder.Changes, func(c repo.Change) bool { return printed[c] })
		for _, change := range folder.Changes {
			if printed[change] = true; change.Noted() && !stat {
				remark("%s changed too, and is not in the patch: it is large and untracked, or cannot be read.",
					text.Line(text.Quote(change.Path)))
			}
		}
		if folder.Unknown && (!stat || folder.Recorded == nil) {
			unknown = fmt.Errorf("the change in %s is unknown: a snapshot could not be taken, "+
				"or is not in this machine's data folder", text.Line(folder.Dir))
			continue
		}
		if len(folder.Changes) == 0 && !folder.Unknown {
			continue
		}
		if folder.Dir != e.Place.Dir || len(work.Folders) > 1 {
			remark("In %s:", text.Line(folder.Dir))
		}
		if err := printFolder(cmd, e, folder, stat); err != nil {
			return err
		}
	}
	isUnknown := func(f engine.FolderWork) bool { return f.Unknown }
	if len(work.Folders) == 0 {
		remark("No change is recorded: the work has not begun, or is not in a git repository.")
	} else if len(printed) == 0 && !slices.ContainsFunc(work.Folders, isUnknown) {
		remark("No file changed.")
	}
	return unknown
}

func printFolder(cmd *cobra.Command, e *engine.Engine, folder engine.FolderWork, stat bool) error {
	out, ctx := cmd.OutOrStdout(), cmd.Context()
	var shown string
	switch {
	case stat:
		files, err := e.FileDiffs(ctx, folder)
		if err != nil {
			return err
		}
		shown = display.Of(out).FileStats(files)
	case isTerminal(out):
		var patch strings.Builder
		if err := e.Snapshots().Patch(ctx, &patch, folder.Changes, repo.PatchForm{}); err != nil {
			return err
		}
		shown = display.Of(out).Patch(patch.String())
	default:
		// If git had the file itself, a reader that stops early, such as head, would be reported as git's fault.
		out = struct{ io.Writer }{out}
		return e.Snapshots().Patch(ctx, out, folder.Changes, repo.PatchForm{Prefix: folder.Prefix, Binary: true})
	}
	_, err := io.WriteString(out, shown)
	return err
}

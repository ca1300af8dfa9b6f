package review

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
)

// withoutCopies drops the files in which a tree has nothing that the branch lacks: the plan's own if only its marks
// differ, and those that the branch took in uncommitted if they are just as they were then.
func (r *reading) withoutCopies(ctx context.Context, checkout *repo.Repository, tree string, files []string) []string {
	if at := slices.Index(files, r.planFile(checkout)); at >= 0 && r.Branch != "" {
		_, own, unread := checkout.ReadFile(ctx, tree, files[at])
		_, onBranch, err := checkout.ReadFile(ctx, r.Tip, files[at])
		if unread == nil && err == nil && planfile.OnlyMarksDiffer(own, onBranch) {
			files = slices.Delete(slices.Clone(files), at, at+1)
		}
	}
	if r.branch.Uncommitted == nil {
		return files
	}
	first := checkout.FirstAfter(ctx, r.Base, r.Tip)
	changes, err := checkout.Diff(ctx, first, tree)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return err == nil && slices.Contains(r.branch.Uncommitted, file) &&
			!slices.ContainsFunc(changes, func(c repo.Change) bool { return c.Path == file })
	})
}

// makeWay adds the merges, with what they need beside the person's uncommitted files. Git refuses to overwrite most of
// those, and silently overwrites one that it ignores.
func (r *reading) makeWay(ctx context.Context, checkout *repo.Repository, head, result string, merges []string) error {
	m := &r.merge
	changes, err := checkout.Diff(ctx, head, result)
	if err != nil {
		return err
	}
	uncommitted, err := checkout.Uncommitted(ctx)
	if err != nil {
		return err
	}
	onHead := repo.Head(ctx, checkout.Root) == head // or else the commands switch to it first
	var copies, edited, inTheWay []string
	for _, change := range changes {
		info, missing := os.Lstat(filepath.Join(checkout.Root, filepath.FromSlash(change.Path)))
		isCopy := slices.Contains(r.branch.Uncommitted, change.Path) || change.Path == r.planFile(checkout)
		switch dirty := slices.Contains(uncommitted, change.Path); {
		case dirty && isCopy && missing == nil:
			copies = append(copies, change.Path)
		case dirty && (change.Before.Exists() || !onHead):
			edited = append(edited, change.Path)
		case !onHead || change.Before.Exists() || missing != nil:
		case !info.IsDir() || hasBelow(uncommitted, change.Path):
			inTheWay = append(inTheWay, change.Path)
		}
	}
	theirs, err := checkout.WithFiles(ctx, head, slices.Concat(copies, edited))
	if err != nil {
		return err
	}
	reapplied, err := checkout.Merge(ctx, head, result, theirs)
	if err != nil {
		return err
	}
	// A committed plan file is put back with the person's edits, if those fit.
	copies = slices.DeleteFunc(copies, func(file string) bool {
		fits := !slices.Contains(r.branch.Uncommitted, file) && !slices.Contains(reapplied.Conflicts, file) &&
			slices.ContainsFunc(changes, func(c repo.Change) bool { return c.Path == file && c.Before.Exists() })
		if fits {
			edited = append(edited, file)
		}
		return fits
	})
	for _, file := range edited {
		if slices.Contains(reapplied.Conflicts, file) || !onHead {
			inTheWay = append(inTheWay, file)
		}
	}
	if inTheWay != nil {
		m.lines = nil
		r.object(Conflict, "it conflicts with your uncommitted %s", text.List(inTheWay))
		return nil
	}
	if len(copies) > 0 {
		r.stash(copies, r.withoutCopies(ctx, checkout, theirs, copies))
	}
	reapply := edited != nil || m.diverged && checkout.HasStaged(ctx)
	for _, line := range merges {
		if reapply {
			line += " --autostash"
		}
		m.lines = append(m.lines, line)
	}
	return nil
}

func hasBelow(files []string, folder string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, folder+"/") })
}

// stash puts aside the person's copies of the plan's files. Some may have been edited since the branch took them in.
func (r *reading) stash(copies, edited []string) {
	line := "git stash push --quiet --include-untracked --"
	for _, file := range copies {
		magic := ":/"
		if strings.ContainsAny(file, `*?[\:!^`) {
			magic = ":(top,literal)"
		}
		line += " " + text.ShellWord(magic+file)
	}
	r.merge.lines = append(r.merge.lines, line)
	r.merge.note = "Your uncommitted " + text.List(copies) + " goes into git's stash, since the merge brings its own."
	if len(edited) > 0 {
		r.merge.note += " Your edits to " + text.List(edited) + " are only there: `git stash show -p -u` shows them."
	}
}

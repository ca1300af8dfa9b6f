package link

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/plan"
)

// branchOf names the branch that a worktree is on. It is empty outside a repository.
func branchOf(ctx context.Context, dir string) string {
	branch, err := repo.Git{Dir: dir}.Run(context.WithoutCancel(ctx), "symbolic-ref", "--quiet", "HEAD")
	if failed, ok := errors.AsType[*repo.Error](err); ok && failed.Exit == 1 {
		return "detached in " + dir
	}
	return branch
}

// isIgnored is false of a file that git tracks, whatever the patterns say.
func isIgnored(ctx context.Context, dir, name string) bool {
	ignored, _ := repo.Git{Dir: dir}.Ignores(context.WithoutCancel(ctx), "./"+name)
	return ignored
}

// synced reports whether the file was ever linked or synced on a branch.
func (w whereabouts) synced(branch string) bool {
	return branch == "" || slices.Contains(w.Branches, branch)
}

// noteSynced records how the file stands with git.
func (s *syncing) noteSynced(p *plan.Plan, call plan.Call, branch string) {
	const mostBranches = 200
	p.NoteFileIgnored(call, s.ignored)
	if w := note[whereabouts](p.FileNote(whereaboutsKey)); !w.synced(branch) {
		w.Branches = lists.AppendLatest(w.Branches, branch, mostBranches)
		keepNote(p, call, whereaboutsKey, w)
	}
}

// asCommitted returns the same plan as the checked-out commit has it, or nil.
func (v *version) asCommitted(ctx context.Context, dir string) *version {
	read := func(name string) ([]byte, error) {
		var data bytes.Buffer
		if (repo.Git{Dir: dir}).Pipe(ctx, nil, &data, "cat-file", "blob", "HEAD:./"+name) != nil {
			return nil, fs.ErrNotExist
		}
		return data.Bytes(), nil
	}
	data, err := read(v.name)
	if err != nil {
		return nil
	}
	file, err := planfile.Parse(data, planfile.Options{Folder: planfile.Folder{Own: v.name, Read: read}})
	if err != nil || file.Index(v.file.Names[v.nth]) < 0 {
		return nil
	}
	return &version{file: file, nth: file.Index(v.file.Names[v.nth])}
}

// committedTicks returns the ids of the items that the checked-out commit has ticked too.
func (v *version) committedTicks(ctx context.Context, dir string) (ids []string) {
	earlier := v.asCommitted(ctx, dir)
	if earlier == nil {
		return nil
	}
	committed := earlier.items()
	for at, old := range planfile.Match(committed, v.items()) {
		it := v.items()[at]
		if old != planfile.Added && committed[old].Mark == plan.Completed && planfile.SameTitle(committed[old], it) {
			ids = append(ids, it.ID)
		}
	}
	return ids
}

// arrivals lists the files of a worktree that a commit did not have, as far as git can tell.
func arrivals(ctx context.Context, dir, commit string) []string {
	git, tracked := repo.Git{Dir: dir}, []string{"ls-files", "-z"}
	if commit != "" {
		tracked = []string{"diff-index", "-z", "--cached", "--name-only", "--relative", "--diff-filter=A", commit, "--"}
	}
	added, _ := git.Fields(ctx, tracked...)
	untracked, _ := git.Fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return append(added, untracked...)
}

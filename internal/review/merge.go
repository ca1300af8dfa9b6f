package review

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// merging is how the work would come into the person's checkout.
type merging struct {
	// target names the branch that it goes into.
	target string
	// done is true if that has it all, and diverged if it has commits which the work lacks.
	done, diverged bool
	// restore is the command that brings back a deleted branch, if the target lacks its commits.
	restore string
	// uncommitted is true if some of the work is in no commit.
	uncommitted bool
	// lines are the commands, or nil if there is nothing to merge, or no way that is safe.
	lines []string
	note  string
}

// source is work that lies outside the person's checkout.
type source struct {
	// name is the shell's word that git merge is given, and commit what that will then stand for.
	name, commit string
}

func (r *reading) lookAtMerge(ctx context.Context) {
	if !r.inRepository || r.engine.IsGuest() {
		return
	}
	look := r.lookAtWorktrees
	if r.Branch != "" {
		look = r.lookAtBranch
	}
	if err := look(ctx); err != nil {
		r.merge.lines = nil
		r.object(Unknown, "git cannot tell here how it would merge")
	}
}

// lookAtBranch takes as the target the first checkout that is on another branch, or else the branch that the person
// left to look at this one.
func (r *reading) lookAtBranch(ctx context.Context) error {
	place, err := r.engine.PlaceOf(ctx, r.PlanID)
	if err != nil {
		return err
	}
	var checkout *repo.Repository
	var target string
	for _, dir := range existing(place.Dir, r.header.Dir, r.header.Workspace) {
		opened, err := repo.Open(ctx, dir)
		if err != nil {
			return err
		}
		if on := opened.OnBranch(ctx); on != r.Branch && on != "" {
			checkout, target = opened, on
			break
		}
		checkout = cmp.Or(checkout, opened)
	}
	if checkout == nil {
		return repo.ErrNoRepository
	}
	tip, err := checkout.Branch(ctx, r.Branch)
	if r.Tip = cmp.Or(tip.Tip, r.Tip); err != nil {
		return err
	}
	r.commits, _ = checkout.Log(ctx, r.Base, r.Tip) // those of a deleted branch may be gone
	r.enter(checkout)
	head := repo.Head(ctx, checkout.Root)
	if target == "" && (head == r.Tip || checkout.OnBranch(ctx) == r.Branch) {
		previous, err := checkout.Branch(ctx, checkout.PreviousBranch(ctx))
		if err != nil || previous.Tip == "" || previous.Name == r.Branch {
			r.merge.lines = nil
			return err
		}
		target, head = previous.Name, previous.Tip
		r.merge.lines = append(r.merge.lines, "git switch "+text.ShellWord(target))
	}
	r.merge.target = cmp.Or(target, "HEAD")
	if tip.Tip == "" && !checkout.Contains(ctx, head, r.Tip) {
		restore := "git branch " + text.ShellWord(r.Branch) + " " + r.Tip
		r.merge.lines, r.merge.restore = nil, strings.Join(append(r.merge.lines, restore), " && ")
		r.object(Unknown, "the branch has been deleted, and %s lacks its commits", r.merge.target)
		return nil
	}
	return r.planMerge(ctx, checkout, head, []source{{text.ShellWord(r.Branch), r.Tip}})
}

// lookAtWorktrees takes the repository's main checkout as the target.
func (r *reading) lookAtWorktrees(ctx context.Context) error {
	checkout, err := repo.Open(ctx, r.header.Workspace)
	if err != nil { // the repository is a bare one
		if checkout, err = repo.Open(ctx, r.header.Dir); err != nil {
			return err
		}
	}
	r.enter(checkout)
	r.merge.target = cmp.Or(checkout.OnBranch(ctx), "HEAD")
	var sources []source
	workedHere := false
	for _, dir := range existing(r.workedIn...) {
		worktree, err := repo.Open(ctx, dir)
		if err != nil {
			return err
		}
		changed, err := worktree.Uncommitted(ctx)
		if err != nil {
			return err
		}
		// An untracked folder is another repository, or a worktree.
		changed = slices.DeleteFunc(changed, func(file string) bool { return strings.HasSuffix(file, "/") })
		dirty := slices.ContainsFunc(changed, func(file string) bool { return file != r.planFile(worktree) })
		if r.merge.uncommitted = r.merge.uncommitted || dirty; worktree.Root == checkout.Root {
			workedHere = true
			continue
		}
		git := "git -C " + text.ShellWord(worktree.Root)
		from := source{`"$(` + git + ` rev-parse HEAD)"`, repo.Head(ctx, dir)}
		if name := worktree.OnBranch(ctx); name != "" {
			from.name = text.ShellWord(name)
		}
		if dirty {
			tree, err := worktree.WithFiles(ctx, from.commit, changed)
			if err == nil {
				from.commit, err = worktree.Commit(ctx, tree, from.commit, "uncommitted")
			}
			if err != nil {
				return err
			}
			subject := text.ShellWord(text.Clip(text.Line(r.Goal), 72))
			r.merge.lines = append(r.merge.lines, git+" add --all", git+" commit --quiet -m "+subject)
		}
		sources = append(sources, from)
	}
	err = r.planMerge(ctx, checkout, repo.Head(ctx, checkout.Root), sources)
	r.merge.done = r.merge.done && len(sources) > 0 && !workedHere
	return err
}

func existing(dirs ...string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Clone(dirs)), func(dir string) bool { return !isFolder(dir) })
}

func (r *reading) planFile(in *repo.Repository) string {
	if r.header.File == "" {
		return ""
	}
	return path.Join(in.Prefix, r.header.File)
}

func (r *reading) enter(checkout *repo.Repository) {
	if here := r.engine.Place.Dir; here == "" || workspace.CheckoutRoot(here) != checkout.Root {
		r.merge.lines = []string{"cd " + text.ShellWord(checkout.Root)}
	}
}

// planMerge tries the merges onto a commit, one after the other, and adds the commands that make them.
func (r *reading) planMerge(ctx context.Context, checkout *repo.Repository, head string, sources []source) error {
	m := &r.merge
	if head == "" && len(sources) > 0 { // before the first commit there can be no stash, and no merge
		m.lines = append(m.lines, "git reset --quiet "+sources[0].name, "git stash --quiet")
		m.note = "Where your files differ from the branch's, they are kept in git's stash."
		return nil
	}
	var merges []string
	result := head
	for _, from := range sources {
		line := "git merge " + from.name
		switch {
		case checkout.Contains(ctx, result, from.commit):
			continue
		case checkout.Contains(ctx, from.commit, result):
			result = from.commit
		default:
			if line += " --no-edit"; !checkout.Related(ctx, result, from.commit) {
				line += " --allow-unrelated-histories"
			}
			merged, commit, err := checkout.TryMerge(ctx, result, from.commit)
			if err != nil {
				return err
			}
			if merged.Conflicts != nil && len(r.withoutCopies(ctx, checkout, head, merged.Conflicts)) == 0 {
				line += " -X theirs" // the person has committed the very files that the branch began with
			} else if merged.Conflicts != nil {
				r.object(Conflict, "it conflicts with %s in %s", m.target, text.List(merged.Conflicts))
			}
			m.diverged, result = true, commit
		}
		merges = append(merges, line)
	}
	if m.done = merges == nil; m.done {
		m.lines = nil
		return nil
	}
	return r.makeWay(ctx, checkout, head, result, merges)
}

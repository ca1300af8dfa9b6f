package repo

import (
	"context"
	"strings"
)

// TryMerge returns what git merge would make of two commits, and a commit of that to which nothing refers.
func (r *Repository) TryMerge(ctx context.Context, ours, theirs string) (_ Merged, commit string, _ error) {
	merged, err := r.mergeCommits(ctx, ours, theirs)
	if err != nil {
		return merged, "", err
	}
	commit, err = r.git.feed(ctx, "merge", "commit-tree", "--no-gpg-sign", merged.Tree, "-p", ours, "-p", theirs)
	return merged, commit, err
}

// Related reports whether two commits have an ancestor in common.
func (r *Repository) Related(ctx context.Context, a, b string) bool {
	_, err := r.git.Run(ctx, "merge-base", a, b)
	return err == nil
}

// FirstAfter returns the commit after base on the way to tip, or with no base the first of all. It may be empty.
func (r *Repository) FirstAfter(ctx context.Context, base, tip string) string {
	if base != "" {
		tip = base + ".." + tip
	}
	commits, _ := r.git.Run(ctx, "rev-list", "--first-parent", tip, "--")
	return commits[strings.LastIndex(commits, "\n")+1:]
}

// OnBranch returns the branch that the opened checkout is on. It is empty for a detached HEAD.
func (r *Repository) OnBranch(ctx context.Context) string {
	return branchOf(r.git.Run(ctx, "symbolic-ref", "--quiet", "HEAD"))
}

// PreviousBranch returns the branch that the opened checkout was on before its last switch, if that still exists.
func (r *Repository) PreviousBranch(ctx context.Context) string {
	return branchOf(r.git.Run(ctx, "rev-parse", "--symbolic-full-name", "@{-1}"))
}

func branchOf(ref string, err error) string {
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok && err == nil {
		return name
	}
	return ""
}

// HasStaged reports whether the opened checkout's index differs from its HEAD.
func (r *Repository) HasStaged(ctx context.Context) bool {
	_, err := r.git.Run(ctx, "diff-index", "--cached", "--quiet", "HEAD", "--")
	return err != nil
}

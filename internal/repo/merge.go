package repo

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// Merged is the outcome of a merge.
type Merged struct {
	// Tree has conflict markers where git could write them.
	Tree      string
	Conflicts []string
}

// Merge applies to onto what changed from base to changed. Each is a tree or a commit, and no history has a say.
// It needs no checkout. In a conflict's markers, onto comes first.
func (r *Repository) Merge(ctx context.Context, base, onto, changed string) (Merged, error) {
	switch base {
	case onto:
		return Merged{Tree: changed}, nil
	case changed:
		return Merged{Tree: onto}, nil
	}
	// Before 2.40, git finds the base only as a common ancestor. Nothing refers to these commits, so none is synced.
	scratch := &Repository{git: r.git}
	scratch.git.Config = append(slices.Clip(r.git.Config), "core.fsync=none")
	ancestor, err := scratch.Commit(ctx, base, "", "base")
	sides := []string{onto, changed}
	for i := 0; err == nil && i < len(sides); i++ {
		sides[i], err = scratch.Commit(ctx, sides[i], ancestor, "side")
	}
	if err != nil {
		return Merged{}, err
	}
	return r.mergeCommits(ctx, sides[0], sides[1])
}

func (r *Repository) mergeCommits(ctx context.Context, ours, theirs string) (Merged, error) {
	fields, err := r.git.Fields(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--allow-unrelated-histories",
		ours, theirs)
	if len(fields) == 0 || !isID(fields[0]) || err != nil && !exitedWith(err, 1) {
		return Merged{}, cmp.Or(err, errors.New("git merge-tree printed no tree"))
	} else if err == nil {
		return Merged{Tree: fields[0]}, nil
	}
	// An empty field ends the files. Some conflicts, as over a renamed folder, name none.
	files := fields[1:]
	if end := slices.Index(files, ""); end >= 0 {
		files = files[:end]
	}
	if len(files) == 0 {
		files = []string{"."}
	}
	return Merged{Tree: fields[0], Conflicts: files}, nil
}

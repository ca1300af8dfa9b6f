package branch

import (
	"bytes"
	"context"
	"slices"

	"github.com/planstep/planstep/internal/planfile/link"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// The marks in the plan's file are written from the plan, and never merged.

// merge is that of the repository, but for the marks. Some steps count as completed already.
func (w *Worker) merge(ctx context.Context, base, onto, changed string, done ...string) (repo.Merged, error) {
	merged, err := w.repo.Merge(ctx, base, onto, changed)
	if err != nil || !slices.Contains(merged.Conflicts, w.planFile) {
		return merged, err
	}
	trees := []string{base, onto, changed}
	for i := range trees {
		if trees[i], err = w.mark(ctx, trees[i], done...); err != nil {
			return merged, err
		}
	}
	return w.repo.Merge(ctx, trees[0], trees[1], trees[2])
}

// mark returns a tree in which the plan's file has the plan's marks. A file that cannot take them stays as it is.
func (w *Worker) mark(ctx context.Context, tree string, done ...string) (string, error) {
	return w.markAs(ctx, tree, w.view, done...)
}

// markAs is mark for the plan as a view shows it.
func (w *Worker) markAs(
	ctx context.Context, tree string, view func(context.Context, func(*plan.Plan)) error, done ...string,
) (string, error) {
	if w.planFile == "" {
		return tree, nil
	}
	file, content, err := w.repo.ReadFile(ctx, tree, w.planFile)
	if err != nil || !file.Exists() {
		return tree, err
	}
	var marked []byte
	var unreadable error
	if err := view(ctx, func(p *plan.Plan) { marked, unreadable = link.WithMarks(p, content, done...) }); err != nil {
		return "", err
	}
	if unreadable != nil {
		w.Progress.Tell("warning: %s was not marked: %v", w.planFile, unreadable)
	}
	if unreadable != nil || bytes.Equal(marked, content) {
		return tree, nil
	}
	if file.ID, err = w.repo.WriteBlob(ctx, marked); err != nil {
		return "", err
	}
	return w.repo.Edit(ctx, tree, map[string]repo.Entry{w.planFile: file})
}

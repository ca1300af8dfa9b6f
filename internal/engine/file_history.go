package engine

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// fileHistory is what some steps did to each file, in their order.
type fileHistory struct {
	snapshots *repo.Snapshots
	steps     []plan.DoneStep
	// changes has each step's, net of its attempts. edits has the positions of the steps that changed a path.
	changes []map[string]repo.Change
	edits   map[string][]int
}

// historyOf has paths from the repository's root if it is given the prefix of the steps' folder.
func (e *Engine) historyOf(ctx context.Context, steps []plan.DoneStep, prefix string) fileHistory {
	h := fileHistory{snapshots: e.snapshots, steps: steps, edits: map[string][]int{}}
	bySpans := map[string]map[string]repo.Change{} // steps that were reported together have the same
	for i, s := range steps {
		key := fmt.Sprint(s.Spans)
		if bySpans[key] == nil {
			bySpans[key], _ = e.netFromRoot(ctx, s.Dir, prefix, s.Spans) // a snapshot that is gone shows nothing
		}
		h.changes = append(h.changes, bySpans[key])
		for path := range bySpans[key] {
			h.edits[path] = append(h.edits[path], i)
		}
	}
	return h
}

// all returns every step's changes.
func (h fileHistory) all() (changes []repo.Change) {
	for path, steps := range h.edits {
		for _, step := range steps {
			changes = append(changes, h.changes[step][path])
		}
	}
	return changes
}

// goneFrom reports whether a snapshot has each of a step's files as it was before that step, or before an earlier one,
// and none of them under another name.
func (h fileHistory) goneFrom(ctx context.Context, step int, tree string) bool {
	for path, change := range h.changes[step] {
		is, err := h.snapshots.Lookup(tree, path)
		wasSo := func(i int) bool { return i <= step && h.changes[i][path].Before == is }
		if err != nil || is == change.After || !slices.ContainsFunc(h.edits[path], wasSo) {
			return false
		}
	}
	return len(h.changes[step]) > 0 && !h.movedIn(ctx, step, tree)
}

// movedIn reports whether a snapshot has a file that a step made, at a path that is new since that step.
func (h fileHistory) movedIn(ctx context.Context, step int, tree string) bool {
	var made, arrived []repo.Entry
	for _, path := range slices.Sorted(maps.Keys(h.changes[step])) {
		if h.changes[step][path].Before.Exists() || len(made) >= mostCompared {
			continue
		}
		for _, i := range h.edits[path] { // a later step may have rewritten it before it was moved
			if version := h.changes[i][path].After; i >= step && version.Exists() {
				made = append(made, version)
			}
		}
	}
	if made == nil {
		return false
	}
	spans := h.steps[step].Spans
	since, _ := h.snapshots.Changes(spans[len(spans)-1].After, tree) // what is not known has not moved
	for _, change := range since {
		if !change.Before.Exists() {
			arrived = append(arrived, change.After)
		}
	}
	return anyAlike(ctx, h.snapshots, made, arrived, bytes.TrimSpace)
}

// undoneBy returns a later step whose work put a step's files back, if each was put back by one.
func (h fileHistory) undoneBy(step int) (id string) {
	for _, path := range slices.Sorted(maps.Keys(h.changes[step])) {
		edits := h.edits[path]
		last := edits[len(edits)-1]
		left := h.changes[last][path].After
		wasSo := func(i int) bool { return i <= step && h.changes[i][path].Before == left }
		if last == step || !slices.ContainsFunc(edits, wasSo) {
			return ""
		}
		id = h.steps[last].ID
	}
	return id
}

// undone finds the steps whose work is in none of some snapshots.
func (h fileHistory) undone(ctx context.Context, trees []string) (found plan.Findings) {
	for i, s := range h.steps {
		if slices.ContainsFunc(trees, func(tree string) bool { return !h.goneFrom(ctx, i, tree) }) {
			continue
		}
		f := plan.Finding{Kind: plan.FindingWorkUndone, StepID: s.ID, Counts: true}
		cause := "its work was reset, stashed or left in a worktree that is gone"
		if by := h.undoneBy(i); by != "" {
			f.Counts, cause = s.Persons, "step "+text.Quote(by)+" undid its work"
		}
		f.Text = fmt.Sprintf("Step %s is completed, but %s: its files are as they were before it (%s).",
			text.Quote(s.ID), cause, text.List(slices.Sorted(maps.Keys(h.changes[i]))))
		found = append(found, f)
	}
	return found
}

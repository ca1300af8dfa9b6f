package engine

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// A plan in a sub-folder has snapshots of that folder alone, but a run lands all that a step changed in its worktree.
// This file adds the rest to the step's work.

// addOutside adds to a folder's diff the files that a step changed elsewhere in the repository.
func (e *Engine) addOutside(ctx context.Context, diff *plan.Diff, at site, judged Judged) {
	prefix := repo.Prefix(at.dir)
	if diff == nil || prefix == "" {
		return
	}
	root := workspace.CheckoutRoot(at.dir)
	outside := plan.Outside{
		Prefix: prefix, Before: e.snapshotAt(ctx, at.planID, root, judged.Before).Tree,
		After: e.snapshotAt(ctx, at.planID, root, judged.After).Tree,
	}
	changes, _ := e.changes(ctx, root, outside.Before, outside.After) // what is not known adds nothing
	changes = slices.DeleteFunc(changes, func(c repo.Change) bool { return strings.HasPrefix(c.Path, prefix) })
	if len(changes) == 0 {
		return
	}
	more := e.diffOf(ctx, changes)
	if more == nil {
		more = &plan.Diff{More: len(changes)}
	}
	for _, file := range more.Files {
		fromFolder, _ := filepath.Rel(prefix, file.Path) // both are from the root
		file.Path = filepath.ToSlash(fromFolder)
		diff.Files = append(diff.Files, file)
	}
	slices.SortFunc(diff.Files, func(a, b plan.FileDiff) int { return strings.Compare(a.Path, b.Path) })
	diff.More, diff.Outside = diff.More+more.More, outside
}

// prefixOf returns the folder's path in its repository if some of the work lies outside it, and else "".
func prefixOf(spans []plan.Span) string {
	for _, span := range spans {
		if span.Outside.Prefix != "" {
			return span.Outside.Prefix
		}
	}
	return ""
}

// netFromRoot is netChanges. Given a prefix, it adds the work outside the folder, and its paths are from the root.
func (e *Engine) netFromRoot(
	ctx context.Context, dir, prefix string, spans []plan.Span,
) (_ map[string]repo.Change, known bool) {
	inside, known := e.netChanges(ctx, dir, spans)
	if prefix == "" || !known {
		return inside, known
	}
	var whole []plan.Span
	for _, span := range spans {
		if span.Outside.Prefix != "" {
			whole = append(whole, plan.Span{Before: span.Outside.Before, After: span.Outside.After})
		}
	}
	net, known := e.netChanges(ctx, workspace.CheckoutRoot(dir), whole)
	if !known {
		return net, false
	}
	maps.DeleteFunc(net, func(path string, _ repo.Change) bool { return strings.HasPrefix(path, prefix) })
	for path, change := range inside {
		change.Path = prefix + path
		net[change.Path] = change
	}
	return net, true
}

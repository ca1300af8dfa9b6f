package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// This file compares what a plan's steps did with the files as they are when it closes.

// fromFiles are the kinds of finding that it makes.
var fromFiles = []plan.FindingKind{plan.FindingWorkUndone, plan.FindingNothingChanged, plan.FindingUnmerged}

// work is all that the comparison needs of a plan, read in one transaction.
type work struct {
	plan.Header
	// dirs are the folders that closing checks.
	dirs    []string
	folders []plan.Folder
	steps   []plan.DoneStep
	// claimed is set only under a required check: a plan without one may well be about no file.
	claimed     plan.Claimed
	firstCommit string
	// byChecks are the files that the required checks write, which show no work.
	byChecks []string
	// now has the snapshots of dirs, as they are taken.
	now map[string]string
}

// workOf is nil for a plan that is closed, is outside a repository, or has nothing to compare.
func (e *Engine) workOf(p *plan.Plan, required bool) *work {
	w := &work{Header: p.Header, folders: p.Folders(), firstCommit: p.Charter().FirstCommit, now: map[string]string{}}
	if w.folders == nil && w.firstCommit == "" || p.State.Closed() {
		return nil
	}
	if w.dirs, w.steps = e.closingDirs(p), p.DoneSteps(); required {
		w.claimed, w.byChecks = p.Claimed(), slices.Clone(p.WrittenByChecks())
	}
	if e.caller.onBranch {
		w.Dir = e.caller.tipDir
	} else if slices.ContainsFunc(w.steps, func(s plan.DoneStep) bool { return s.Landed }) {
		// That work is on the run's branch, which these folders need not have.
		w.steps = slices.DeleteFunc(w.steps, func(s plan.DoneStep) bool { return s.Landed })
		w.claimed = plan.Claimed{}
	}
	if len(w.steps)+len(w.claimed.StepIDs) == 0 {
		return nil
	}
	return w
}

// judgeWork starts git, so it must not be called inside a transaction.
func (e *Engine) judgeWork(ctx context.Context, w *work) plan.Findings {
	if w == nil {
		return nil
	}
	var prefix string
	if e.caller.onBranch {
		for _, s := range w.steps {
			prefix = cmp.Or(prefix, prefixOf(s.Spans))
		}
	}
	for _, dir := range w.dirs {
		if prefix != "" { // some work lies outside the plan's sub-folder
			w.now[dir] = e.glanceAt(ctx, w.ID, workspace.CheckoutRoot(dir)).Tree
		} else if w.now[dir] == "" {
			w.now[dir] = e.snapshotOf(ctx, w.ID, dir).Tree
		}
		if w.now[dir] == "" {
			return plan.Findings{{Kind: plan.FindingWorkUndone, Counts: true, Text: fmt.Sprintf(
				"The files in %s could not be read, so it is not known whether the steps' work is there.", dir)}}
		}
	}
	history := e.historyOf(ctx, w.steps, prefix)
	found := history.undone(ctx, slices.Collect(maps.Values(w.now)))
	needsChange := found.Counting() == nil && len(w.claimed.StepIDs) > 0 && !w.claimed.Approved
	startKnown := w.firstCommit != "" || !w.claimed.BeforeSnapshots
	if needsChange && startKnown && !e.showsWork(ctx, w, e.changedByPlan(ctx, w, history)) {
		found = append(found, plan.Finding{Kind: plan.FindingNothingChanged, Counts: true, Text: fmt.Sprintf(
			"No file was changed, though an agent completed %s that a person asked for: %s. "+
				"If the work needed no change, as with research, one approval settles this.",
			text.Count(len(w.claimed.StepIDs), "step"), text.List(w.claimed.StepIDs))})
	}
	return append(found, e.unmerged(ctx, w, history)...)
}

// showsWork reports whether a changed file is neither the plan's own, under any name, nor one that running the tests
// leaves behind.
func (e *Engine) showsWork(ctx context.Context, w *work, changes []repo.Change) bool {
	var own []repo.Entry
	for _, tree := range w.now {
		if file, _ := e.snapshots.Lookup(tree, w.File); w.File != "" && file.Exists() {
			own = append(own, file)
		}
	}
	changes = slices.DeleteFunc(changes, func(c repo.Change) bool {
		isOwn := strings.HasSuffix("/"+w.File, "/"+c.Path) // File starts from the worktree's root, and Path from Dir
		if isOwn {
			own = append(own, c.Before, c.After)
		}
		return isOwn || strings.Contains("/"+c.Path, "/__pycache__/") || slices.Contains(w.byChecks, c.Path)
	})
	return slices.ContainsFunc(changes, func(c repo.Change) bool {
		edited := c.Before.Exists() && c.After.Exists()
		return edited || !anyAlike(ctx, e.snapshots, own, []repo.Entry{cmp.Or(c.After, c.Before)}, planfile.Unmarked)
	})
}

// changedByPlan lists the files that differ from the plan's start in the folders that closing checks.
// A change that is not known is left out, so that it shows nothing.
func (e *Engine) changedByPlan(ctx context.Context, w *work, history fileHistory) []repo.Change {
	if e.caller.onBranch { // it has only what the steps landed
		return history.all()
	}
	var all []repo.Change
	for _, dir := range w.dirs {
		var start string
		if i := slices.IndexFunc(w.folders, func(f plan.Folder) bool { return f.Dir == dir }); i >= 0 {
			start = w.folders[i].First
		}
		mayBeOlder := w.claimed.BeforePlan || w.claimed.BeforeSnapshots
		if dir == w.Dir && w.firstCommit != "" && (!e.snapshots.Has(start) || mayBeOlder) {
			start = e.snapshotAt(ctx, w.ID, dir, w.firstCommit).Tree
		} else if start == "" { // the plan has not been here, but its work may have been merged
			all = append(all, history.all()...)
		}
		changes, _ := e.changes(ctx, dir, start, w.now[dir])
		all = append(all, changes...)
	}
	return all
}

// unmerged names the worktrees that have work which the plan's own folder lacks.
func (e *Engine) unmerged(ctx context.Context, w *work, history fileHistory) (found plan.Findings) {
	byDir, home := map[string][]string{}, w.now[w.Dir]
	for i, s := range history.steps {
		if s.Dir == w.Dir || w.now[s.Dir] == "" || history.goneFrom(ctx, i, w.now[s.Dir]) {
			continue
		}
		if home == "" {
			if home = e.snapshotOf(ctx, w.ID, w.Dir).Tree; home == "" {
				return nil
			}
		}
		if history.goneFrom(ctx, i, home) {
			byDir[s.Dir] = append(byDir[s.Dir], s.ID)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		found = append(found, plan.Finding{Kind: plan.FindingUnmerged, Text: fmt.Sprintf(
			"The work of %s lies in %s, and is not merged into %s.", text.List(byDir[dir]), dir, w.Dir)})
	}
	return found
}

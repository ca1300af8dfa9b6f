package engine

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// mostRounds bounds how often the required checks run for one closing, while files change under them.
const mostRounds = 3

// inspection is what must be looked at before a plan closes.
type inspection struct {
	place    workspace.Place
	dirs     []string
	required []string
	// reviews are the required checks that are reviewers', and partial says that the plan may close without them.
	reviews []string
	partial bool
	guard   guard
}

// findings are what an inspection found, and the files that they are about.
type findings struct {
	runs []plan.CheckRun
	// written are the files that were written while the checks ran, and that no commit has.
	written []string
	comparison
	files inspected
}

// inspected are a plan's folders as an inspection left them.
type inspected struct {
	guard   guard
	folders []protect.Folder
}

// outOfDate reports whether any file has changed since an inspection, or may have.
func (e *Engine) outOfDate(ctx context.Context, files inspected) bool {
	return slices.ContainsFunc(files.folders, func(then protect.Folder) bool {
		now, err := files.guard.look(ctx, []string{then.Dir})
		if err != nil {
			return true
		}
		changes, known := e.changes(ctx, then.Dir, then.Tree, now[0].Tree)
		return !known || len(changes) > 0
	})
}

// inspect runs the required checks and compares the protected files. A pass counts only
// for files that held still, so the checks run again if they did not.
func (e *Engine) inspect(ctx context.Context, due *inspection) (found findings, err error) {
	folders, err := due.guard.look(ctx, due.dirs)
	var lastWrites writes
	for round := 1; err == nil && len(due.required) > 0; round++ {
		before, began := folders, time.Now()
		if found.runs, err = e.runRequired(ctx, due); err != nil {
			break
		}
		if folders, err = due.guard.look(ctx, due.dirs); err != nil {
			break
		}
		var written writes
		if written, err = e.writesBetween(ctx, due.guard, before, folders, began); err != nil {
			break
		}
		found.written = append(found.written, written.uncommitted()...)
		last, changed := &found.runs[len(found.runs)-1], written.notTheChecks(lastWrites)
		if !last.Passed || changed == nil {
			break
		}
		if lastWrites = written; round == mostRounds {
			last.Passed, last.ExitCode = false, -1
			last.Output = text.Clip("It passed, but files changed under it on every run, so that does not count: "+
				text.List(changed)+". Leave the files alone while it runs, and have git ignore what it writes.", 2000)
			break
		}
	}
	if err == nil && due.reviews != nil && (gate.Verdict{Runs: found.runs}).Passed() {
		found.runs, err = e.runReviews(ctx, due, found.runs)
	}
	if err == nil {
		found.files = inspected{due.guard, folders}
		found.comparison, err = e.compare(ctx, due.guard, folders)
	}
	return found, err
}

// runRequired stops at the first check that fails.
func (e *Engine) runRequired(ctx context.Context, due *inspection) (all []plan.CheckRun, _ error) {
	for _, dir := range due.dirs {
		verdict, err := e.judgeOf(due.guard.ID).Decide(ctx, gate.Case{Place: due.place, Dir: dir, Gates: due.required})
		if all = append(all, verdict.Runs...); err != nil || !verdict.Passed() {
			return all, err
		}
	}
	return all, nil
}

// runReviews adds to the runs of the commands, which have passed. One review covers all of the plan's folders.
func (e *Engine) runReviews(ctx context.Context, due *inspection, runs []plan.CheckRun) ([]plan.CheckRun, error) {
	planID, dir := due.guard.ID, due.dirs[0]
	verdict, err := e.judgeOf(planID).Decide(ctx, gate.Case{
		Place: due.place, Dir: dir, Gates: due.reviews, Review: e.reviewOfWhole(planID, dir), Passed: runs,
	})
	if lack, ok := errors.AsType[unreviewed](err); ok && due.partial {
		return append(runs, plan.CheckRun{Name: lack.name, Review: true, ExitCode: -1, Output: lack.Error()}), nil
	}
	return append(runs, verdict.Runs...), err
}

// writes are the files that were written or removed during one run of the checks, by their whole paths.
type writes map[string]write

type write struct {
	repo.Change
	committed bool
}

// writesBetween includes files that were written and put back, since a check may have read them in between.
func (e *Engine) writesBetween(
	ctx context.Context, g guard, before, after []protect.Folder, began time.Time,
) (writes, error) {
	written := writes{}
	for i, now := range after {
		changes, known := e.changes(ctx, now.Dir, before[i].Tree, now.Tree)
		if !known {
			return nil, filesUnknown(now.Dir, repo.ErrGone)
		}
		touched, _ := e.snapshots.WrittenSince(now.Dir, now.Tree, began) // that snapshot was read just now
		linked := e.linkedAmong(ctx, now.Dir, touched)
		for _, path := range touched {
			was, _ := e.snapshots.Lookup(before[i].Tree, path)
			if is, _ := e.snapshots.Lookup(now.Tree, path); is == was && !slices.Contains(linked, path) {
				changes = append(changes, repo.Change{Path: path, Before: was, After: is})
			}
		}
		var head string
		if len(changes) > 0 && now.Commit != "" {
			head = e.snapshotAt(ctx, g.ID, now.Dir, now.Commit).Tree
		}
		for _, change := range changes {
			committed, _ := e.snapshots.Lookup(head, change.Path) // with no commit, no file is in one
			written[filepath.Join(now.Dir, change.Path)] = write{change, committed.Exists()}
		}
	}
	return written, nil
}

func (w writes) uncommitted() (paths []string) {
	for _, file := range w {
		if !file.committed {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// notTheChecks returns the written files that are not known to be the checks' own output. Only a second run can show
// that, by the writes of the run before: such a file is written again, with the same content if it is a committed one,
// or it is one more new file.
func (w writes) notTheChecks(runBefore writes) (paths []string) {
	for key, file := range w {
		earlier, again := runBefore[key]
		repeats := again && (!file.committed || earlier.After == file.After)
		if !repeats && (runBefore == nil || file.Before.Exists()) {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

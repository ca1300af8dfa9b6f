package engine

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/gitstate"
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
	guard    guard
}

// findings are what an inspection found, and the files that they are about.
type findings struct {
	runs []plan.CheckRun
	comparison
	files fileStamps
}

// fileStamps are the files of some worktrees at one moment, by worktree.
type fileStamps map[string]gitstate.Stamps

func (e *Engine) stampFiles(ctx context.Context, dirs []string) fileStamps {
	stamps := fileStamps{}
	for _, dir := range dirs {
		stamps[dir] = e.Marked().Stamp(ctx, dir)
	}
	return stamps
}

func (f fileStamps) outOfDate(ctx context.Context, marked gitstate.Marked) bool {
	for dir, stamps := range f {
		if len(marked.Stamp(ctx, dir).Since(stamps)) > 0 {
			return true
		}
	}
	return false
}

// inspect runs the required checks and compares the protected files. A pass counts only
// for files that held still, so the checks run again if they did not.
func (e *Engine) inspect(ctx context.Context, due *inspection) (found findings, err error) {
	found.files = e.stampFiles(ctx, due.dirs)
	var written map[string]string
	for round := 1; ; round++ {
		if found.runs, err = e.runRequired(ctx, due); err != nil {
			return found, err
		}
		found.comparison = e.compare(ctx, due.guard)
		before := found.files
		found.files = e.stampFiles(ctx, due.dirs)
		var changed []string
		changed, written = found.files.changedByOthers(before, written)
		last := len(found.runs) - 1
		switch {
		case ctx.Err() != nil || last < 0 || !found.runs[last].Passed || changed == nil:
			return found, ctx.Err()
		case round == mostRounds:
			run := &found.runs[last]
			run.Passed, run.ExitCode = false, -1
			run.Output = text.Clip("It passed, but files changed under it on every run, so that does not count: "+
				text.List(changed)+". Leave the files alone while it runs, and have git ignore what it writes.", 2000)
			return found, nil
		}
	}
}

// runRequired stops at the first check that fails.
func (e *Engine) runRequired(ctx context.Context, due *inspection) (all []plan.CheckRun, _ error) {
	for _, dir := range due.dirs {
		verdict, err := e.Judge().Decide(ctx, gate.Case{Place: due.place, Dir: dir, Gates: due.required})
		if all = append(all, verdict.Runs...); err != nil || !verdict.Passed() {
			return all, err
		}
	}
	return all, nil
}

// changedByOthers returns the files that changed during a run of the checks, but for the checks' own output.
// That shows by a second run: it is written again and, if git tracks it, with the same content; or it
// is one more new file. earlier is the written of the run before, and nil for the first.
func (f fileStamps) changedByOthers(
	before fileStamps, earlier map[string]string,
) (changed []string, written map[string]string) {
	written = map[string]string{}
	for dir, stamps := range f {
		for _, file := range stamps.Since(before[dir]) {
			path := filepath.Join(dir, file)
			was, existed := before[dir][file]
			if was.Tracked || stamps[file].Tracked {
				written[path] = gitstate.FileDigest(path)
			} else {
				written[path] = ""
			}
			content, again := earlier[path]
			if (!again || content != written[path]) && (earlier == nil || existed) {
				changed = append(changed, file)
			}
		}
	}
	slices.Sort(changed)
	return changed, written
}

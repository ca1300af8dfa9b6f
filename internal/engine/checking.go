package engine

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Judge returns the judge of this engine's checks. It must not be asked inside a transaction.
func (e *Engine) Judge() gate.Judge {
	return gate.Judge{Catalog: e.Checks, Turns: e.checkSlots, NoteFiles: e.noteFiles}
}

func (e *Engine) noteFiles(ctx context.Context, dir string, runs []plan.CheckRun) {
	var on plan.CheckRun
	if tree := e.Marked().Look(ctx, dir); tree != nil {
		on.Commit, on.Uncommitted = tree.Commit, tree.Uncommitted()
		on.Files, _ = tree.Digest(ctx, tree.Commit) // only an earlier commit can be missing
	}
	for i := range runs {
		runs[i].Commit, runs[i].Uncommitted, runs[i].Files = on.Commit, on.Uncommitted, on.Files
	}
}

// ownWorktree is this server's folder, if it is in the plan's workspace.
func (e *Engine) ownWorktree(p *plan.Plan) string {
	if p.Workspace != e.Place.Workspace {
		return ""
	}
	return e.Place.Dir
}

// livingPlace stands this server's worktree in for a plan's own, once that has been removed.
func (e *Engine) livingPlace(place workspace.Place) workspace.Place {
	if place != e.Place && place.Workspace == e.Place.Workspace {
		if _, err := os.Stat(place.Dir); err != nil {
			return e.Place
		}
	}
	return place
}

// checkDir is where a report's checks run: in its dir, else in this server's worktree, else in the plan's folder.
func (e *Engine) checkDir(place workspace.Place, dir string) (string, error) {
	if dir != "" {
		worktree, err := place.Worktree(dir)
		if err != nil {
			return "", plan.Refuse(plan.InvalidArguments, "dir", "%v", err)
		}
		return worktree, nil
	}
	if e.Place.Dir != "" && e.Place.Dir != place.Dir {
		if worktree, err := place.Worktree(e.Place.Dir); err == nil {
			return worktree, nil
		}
	}
	return place.Dir, nil
}

// keepClaim renews the reporter's lease while a step's commands run or wait their turn, until stop is called.
func (e *Engine) keepClaim(ctx context.Context, args validate.ExecuteArgs, first Turn) (stop func()) {
	for _, s := range first.Taken {
		if s.Agent == args.Agent && slices.Contains(args.StepIDs, s.ID) {
			args.StepID, first.Epoch = s.ID, s.Epoch // of several, the one in hand
		}
	}
	holds := func(s plan.Step) bool { return s.ID == args.StepID && s.Agent == args.Agent }
	lapsed := first.Status == plan.InProgress && slices.Contains(first.Ready, args.StepID)
	if !slices.ContainsFunc(first.ChecksDue, gate.IsCommand) || !lapsed && !slices.ContainsFunc(first.Taken, holds) {
		return func() {}
	}
	renew := func() (stands bool) {
		// After a fault in the store, the next renewal may still be in time.
		return e.change(ctx, args.PlanID, args.Agent, func(p *plan.Plan, call plan.Call) error {
			stands = p.KeepClaim(call, args.StepID, first.Epoch)
			return nil
		}) != nil || stands
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for renew() {
			select {
			case <-time.After(e.Lease / 4):
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// KeepRun commits what a run notes about itself and its work. A refusal by keep changes nothing.
func (e *Engine) KeepRun(ctx context.Context, planID string, keep func(*plan.Plan, plan.Call) error) error {
	return e.change(ctx, planID, "", keep)
}

// NoteTask holds agents to the goal and constraints that a person gave a run, once a plan is stored for them.
func (e *Engine) NoteTask(ctx context.Context, planID string, task plan.Draft) error {
	return e.change(context.WithoutCancel(ctx), planID, "", func(p *plan.Plan, call plan.Call) error {
		p.NoteTask(call, task.Constraints != "")
		return nil
	})
}

// PlaceOf returns where this process works on a plan: its own folder if that is in the plan's repository, and else
// the plan's. With no id it is where a new plan would be.
func (e *Engine) PlaceOf(ctx context.Context, planID string) (workspace.Place, error) {
	place := e.Place
	if planID == "" {
		return place, nil
	}
	err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		place = workspace.Place{Workspace: p.Workspace, Dir: cmp.Or(e.ownWorktree(p), p.Dir)}
		return nil
	})
	return place, err
}

// CompareTip puts to a person the protected files that have changed on a plan's branch, as closing would.
// checkOut returns a folder with the tip's files. It is called only if there is something to compare.
func (e *Engine) CompareTip(ctx context.Context, planID string, checkOut func() (string, error)) error {
	var g *guard
	err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		rules, err := e.RulesOf(p)
		if branch := p.Branch(); err == nil && rules.OnFiles() && !p.State.Closed() && branch.Tip != branch.Base {
			g = new(e.guardOf(p, rules))
		}
		return err
	})
	if g == nil {
		return err
	}
	dir, err := checkOut()
	if err != nil {
		return err
	}
	folders, err := g.look(ctx, []string{dir})
	if err != nil {
		return err
	}
	found, err := e.compare(ctx, *g, folders)
	if err != nil {
		return err
	}
	return e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		p.NoteDifference(call, found.difference)
		return nil
	})
}

// removeUnlanded removes a deleted plan's refs and worktrees, and never its branch.
// The first of the folders that still exists leads to the repository.
func (e *Engine) removeUnlanded(ctx context.Context, planID string, dirs []string) error {
	at := slices.IndexFunc(dirs, isFolder)
	if at < 0 || e.RunDir == "" {
		return nil
	}
	r, err := repo.Open(ctx, dirs[at])
	if err != nil {
		return err
	}
	folder, _ := filepath.EvalSymlinks(filepath.Join(e.RunDir, planID)) // only a run that was killed leaves one
	worktrees, _ := os.ReadDir(folder)
	for _, worktree := range worktrees {
		err = errors.Join(err, r.Worktree(filepath.Join(folder, worktree.Name())).Remove())
	}
	_ = os.Remove(folder)
	return errors.Join(err, r.DeleteRefs(ctx, repo.RefsOf(planID)))
}

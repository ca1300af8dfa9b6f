// Package branch is the worker that has hosts do steps side by side, each in a worktree, and lands each step on a
// branch as one commit that has passed its checks.
//
// Git and the store have no common transaction. So work is saved under a ref before its worktree is touched, the store
// is told of a landing before the branch moves, and a commit's trailers settle after a crash whether it did.
package branch

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host"
	"github.com/planstep/planstep/internal/run/queue"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// Options say how work is kept.
type Options struct {
	// Name is that of a new branch. By default it is planstep/ and the plan's id.
	Name string
	// Folder keeps the worktrees of all plans.
	Folder string
	// TaskFile is the file that the plan was written from, if it is not linked to it.
	TaskFile string
	// StartFailing lets the run begin though required checks fail.
	StartFailing bool
	// Reviewer, if set, names who judges each step that has no reviewer among its checks.
	Reviewer string
	Progress run.Progress
}

// Worker is a run.Worker and a run.Site, for one run of one plan.
type Worker struct {
	Options
	engine *engine.Engine
	host   *host.Worker
	repo   *repo.Repository
	// place is the person's own folder, which defines the checks.
	place workspace.Place

	// These are set by Open.
	planID string
	// planFile is the path of the linked file from the repository's root, if there is one.
	planFile  string
	worktrees *worktrees

	// moving guards lastSeen, the tip as the run last saw or set it.
	moving   sync.Mutex
	lastSeen string

	// queue guards landing, and the worktree in which commits are checked.
	queue queue.Queue
	// tried has the required checks that fail on a commit, for each commit that they have been tried on.
	tried map[string][]plan.CheckRun
	// spentRefs hold work that has landed since.
	spentRefs []string
}

// New starts nothing. The engine must be one that leaves the files to the run, and the host must work through it.
func New(e *engine.Engine, h *host.Worker, r *repo.Repository, place workspace.Place, options Options) *Worker {
	return &Worker{Options: options, engine: e, host: h, repo: r, place: place, tried: map[string][]plan.CheckRun{}}
}

// Vet is the host's.
func (w *Worker) Vet(spec plan.Spec, where string) plan.Refusal { return w.host.Vet(spec, where) }

// Probe is the host's.
func (w *Worker) Probe(ctx context.Context) error { return w.host.Probe(ctx) }

// Plan has the host read the person's own folder, since there is no branch yet.
func (w *Worker) Plan(ctx context.Context, draft plan.Draft) (string, error) {
	return w.host.Plan(ctx, draft)
}

// Revise has the host look at the plan beside all that has landed.
func (w *Worker) Revise(ctx context.Context, planID string, why run.Trigger) (changed bool, err error) {
	err = w.atTip(ctx, func(h *host.Worker) error {
		changed, err = h.Revise(ctx, planID, why)
		return err
	})
	return changed, err
}

// Answer has the host write the answer beside all that has landed.
func (w *Worker) Answer(ctx context.Context, planID string) (answer string, err error) {
	err = w.atTip(ctx, func(h *host.Worker) error {
		answer, err = h.Answer(ctx, planID)
		return err
	})
	return answer, err
}

func (w *Worker) atTip(ctx context.Context, read func(*host.Worker) error) error {
	tip, err := w.tip(ctx)
	if err != nil {
		return err
	}
	tree, err := w.worktrees.take(ctx, tip.Tip)
	if err != nil {
		return err
	}
	defer w.worktrees.giveBack(tree)
	return read(w.host.AtTip(tree.Dir()))
}

// tip looks the branch up afresh, since a person may have added to it.
func (w *Worker) tip(ctx context.Context) (repo.Branch, error) {
	w.moving.Lock()
	defer w.moving.Unlock()
	tip, err := w.repo.Branch(ctx, w.Name)
	if err == nil && w.worktrees.holds(tip.CheckedOutIn) {
		tip, err = w.takeBack(ctx, tip)
	}
	if err == nil && tip.Tip == "" {
		err = fmt.Errorf("the branch %s has been deleted", w.Name)
	} else if err == nil {
		w.lastSeen = tip.Tip
	}
	return tip, err
}

// advance moves the branch to a commit that has been checked on a tip. It is not stopped half way.
func (w *Worker) advance(ctx context.Context, tip repo.Branch, commit string) error {
	w.moving.Lock()
	defer w.moving.Unlock()
	err := w.repo.Advance(context.WithoutCancel(ctx), tip, commit)
	if err == nil {
		w.lastSeen = commit
	}
	return err
}

// takeBack frees the branch from a host that has switched to it, and drops what that host committed to it unchecked.
// Those files are still in its worktree, and land as its step's work.
func (w *Worker) takeBack(ctx context.Context, tip repo.Branch) (repo.Branch, error) {
	err := w.repo.Worktree(tip.CheckedOutIn).Detach(ctx, tip.Tip)
	if err == nil {
		err = w.repo.PutBack(ctx, tip, w.lastSeen)
	}
	if err != nil {
		return tip, err
	}
	return w.repo.Branch(ctx, w.Name)
}

func (w *Worker) view(ctx context.Context, read func(*plan.Plan)) error {
	return w.engine.View(ctx, w.planID, func(p *plan.Plan, _ time.Time) error {
		read(p)
		return nil
	})
}

func (w *Worker) keep(ctx context.Context, edit func(*plan.Plan, plan.Call)) error {
	return w.engine.KeepRun(ctx, w.planID, func(p *plan.Plan, call plan.Call) error {
		edit(p, call)
		return nil
	})
}

// without returns a copy of a list that lacks some items, or nil if none is left.
func without(list []string, gone ...string) (kept []string) {
	lacks := lists.Set(gone)
	for _, item := range list {
		if !lacks[item] {
			kept = append(kept, item)
		}
	}
	return kept
}

package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// Gather lands what no step has: tests that are still parked, and the last marks. The plan then closes on the tip.
func (w *Worker) Gather(ctx context.Context) (*engine.Engine, error) {
	done, err := w.queue.Wait(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer done()
	commit, err := w.landRest(ctx)
	for errors.Is(err, repo.ErrMoved) {
		commit, err = w.landRest(ctx)
	}
	if err == nil {
		err = w.noteLostTasks(ctx, commit)
	}
	if err != nil {
		return nil, err
	}
	tree, err := w.worktrees.forChecks(ctx, commit)
	if err == nil {
		_, err = w.setUp(ctx, tree, commit) // if it fails, so will the checks that need it
	}
	if err != nil {
		return nil, err
	}
	return w.engine.ClosingOn(tree.Dir()), nil
}

// landRest returns the tip once it has all the work.
func (w *Worker) landRest(ctx context.Context) (commit string, err error) {
	tip, err := w.tip(ctx)
	if err != nil {
		return "", err
	}
	waiting, err := w.parkedFor(ctx, "")
	if err != nil {
		return "", err
	}
	merged, err := w.addParked(ctx, tip.Tip, waiting)
	if err != nil {
		return "", err
	} else if merged.Conflicts != nil {
		return "", w.refuseRest(ctx, waiting, "they conflict with it in "+text.List(merged.Conflicts)+".")
	}
	subject, trailers := "Mark the finished steps", []string{}
	for _, tests := range waiting {
		subject, trailers = "Add the tests that were written first", append(trailers, testsTrailer+tests.id)
	}
	files, err := w.mark(ctx, merged.Tree)
	if err == nil {
		commit, err = w.commitOn(ctx, tip, files, w.message(subject, "", trailers...))
	}
	if err == nil && commit != tip.Tip {
		var v verdict
		if v, err = w.check(ctx, commit, checksOf(waiting), true); err == nil && !v.Passed() {
			return "", w.refuseRest(ctx, waiting, describeFailure(v.Runs[len(v.Runs)-1]))
		} else if err == nil {
			err = w.advance(ctx, tip, commit)
		}
	}
	if err != nil {
		return "", err
	}
	return commit, w.keep(ctx, func(p *plan.Plan, call plan.Call) {
		p.EditBranch(call).Tip = commit
		unpark(p, call, idsOf(waiting), commit)
	})
}

// refuseRest says why the plan cannot close, and has every step from now on given the parked tests.
func (w *Worker) refuseRest(ctx context.Context, waiting []parked, why string) error {
	if waiting == nil {
		return plan.Refuse(plan.CheckFailed, "", "On the branch's tip, %s", why)
	}
	err := w.keep(ctx, func(p *plan.Plan, call plan.Call) { p.EditBranch(call).ParkedDue = true })
	return cmp.Or[error](err, plan.Refuse(plan.CheckFailed, "",
		"The tests that were written first, in step %s, are not on the branch. A step that is added now is given "+
			"them. With them, %s", text.List(idsOf(waiting)), why))
}

// Rest lets a person decide about changed tests when they come back, and not only after the next run.
func (w *Worker) Rest(ctx context.Context) error {
	return w.engine.CompareTip(ctx, w.planID, func() (string, error) {
		tip, err := w.tip(ctx)
		if err != nil {
			return "", err
		}
		tree, err := w.worktrees.forChecks(ctx, tip.Tip)
		if err != nil {
			return "", err
		}
		return tree.Dir(), nil
	})
}

// Close removes the worktrees, but for any whose work could not be saved, and the refs of work that has landed.
func (w *Worker) Close(ctx context.Context) error {
	if w.worktrees == nil {
		return nil
	}
	var unsaved []string
	err := w.view(ctx, func(p *plan.Plan) {
		for _, s := range p.Steps {
			if s.Claim > 0 {
				unsaved = append(unsaved, p.RunStep(s.ID).Work.Worktree)
			}
		}
	})
	if err != nil {
		return err
	}
	err = w.worktrees.removeAllBut(unsaved)
	_ = os.Remove(w.worktrees.folder) // it stays if one is left
	return errors.Join(err, w.repo.DeleteRefs(ctx, w.spentRefs...))
}

// Leave is for a run that is to work in a plan's own folder. It refuses while that lacks the work on the plan's branch,
// and otherwise has the plan forget the branch.
func Leave(ctx context.Context, e *engine.Engine, planID string, place workspace.Place) error {
	var known plan.Branch
	err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if !p.State.Closed() {
			known = p.Branch()
		}
		return nil
	})
	if err != nil || known.Name == "" {
		return err
	}
	r, err := repo.Open(ctx, place.Dir)
	if err != nil {
		return err
	}
	tip, err := r.Branch(ctx, known.Name)
	if err != nil {
		return err
	}
	if len(known.Parked) > 0 || tip.Tip != "" && !r.Contains(ctx, "HEAD", tip.Tip) {
		return fmt.Errorf("plan %s has work on the branch %s that this folder lacks. Go on there, with --host and "+
			"no --in-place, or merge the branch first", planID, known.Name)
	}
	return e.KeepRun(ctx, planID, func(p *plan.Plan, call plan.Call) error {
		if !p.Run().Live(call.Now) {
			*p.EditBranch(call) = plan.Branch{}
		}
		return nil
	})
}

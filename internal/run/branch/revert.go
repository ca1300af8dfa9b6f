package branch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/plan"
)

// Reversal is what a revert will do.
type Reversal struct {
	plan.Revert
	// Onto is the tip that its commit follows.
	Onto string
	// Titles are those of its Steps.
	Titles []string
}

// Revert takes a step's work off the branch, with that of the steps after it, and reopens them. It is one commit, so
// that either all of it goes or none. The plan must be the caller's alone, and Close must follow.
// If a revert of that step was cut short after its commit had landed, it is only finished.
func (w *Worker) Revert(
	ctx context.Context, planID, stepID, reason string, confirm func(Reversal) error,
) (Reversal, error) {
	r := Reversal{Revert: plan.Revert{StepID: stepID, Reason: reason}}
	if earlier, err := w.FinishRevert(ctx, planID); err != nil || earlier.Commit != "" && earlier.StepID == stepID {
		return Reversal{Revert: earlier}, err
	}
	_, tip, err := w.attach(ctx, planID)
	if err != nil {
		return r, err
	} else if tip.Tip == "" {
		return r, fmt.Errorf("the branch %s has been deleted", w.Name)
	}
	r.Onto = tip.Tip
	if err := w.draftRevert(ctx, tip, &r); err != nil {
		return r, err
	}
	if err := confirm(r); err != nil {
		return r, err
	}
	w.Progress.Tell("checking the branch without that work")
	if v, err := w.check(ctx, r.Commit, nil, true); err != nil {
		return r, err
	} else if !v.Passed() {
		return r, fmt.Errorf("nothing was changed, since without that work %s", describeFailure(v.Runs[len(v.Runs)-1]))
	}
	return r, w.landRevert(ctx, tip, r)
}

// landRevert tells the store, moves the branch, and then reopens the steps.
func (w *Worker) landRevert(ctx context.Context, tip repo.Branch, r Reversal) (err error) {
	now := Reversal{Revert: plan.Revert{StepID: r.StepID, Reason: r.Reason}}
	if _, _, err := w.stepsToRevert(ctx, &now); err != nil {
		return err
	} else if !slices.Equal(now.Steps, r.Steps) {
		return errors.New("nothing was changed, since the plan was changed meanwhile: try again")
	}
	for id, tests := range r.Parked {
		if tests.Ref, err = w.hold(ctx, id, tests.Commit); err != nil {
			return err
		}
		r.Parked[id] = tests
	}
	if err := w.keep(ctx, func(p *plan.Plan, call plan.Call) { p.EditBranch(call).Reverting = &r.Revert }); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	unmoved := w.advance(ctx, tip, r.Commit)
	if err := w.settleRevert(ctx); err != nil || unmoved == nil {
		return err
	}
	return fmt.Errorf("nothing was changed: %w", unmoved)
}

// FinishRevert reopens the steps of a revert that reached the branch and was then cut short, and returns that revert.
// It is safe beside any other process.
func (w *Worker) FinishRevert(ctx context.Context, planID string) (plan.Revert, error) {
	var known plan.Branch
	w.planID = planID
	if err := w.view(ctx, func(p *plan.Plan) { known = p.Branch() }); err != nil || known.Reverting == nil {
		return plan.Revert{}, err
	}
	tip, err := w.repo.Branch(ctx, known.Name)
	if err != nil || !w.repo.Contains(ctx, tip.Tip, known.Reverting.Commit) {
		return plan.Revert{}, err
	}
	return *known.Reverting, w.engine.FinishRevert(ctx, planID, known.Reverting.Commit)
}

// settleRevert is FinishRevert for the plan's only run, which also forgets a revert that never reached the branch.
func (w *Worker) settleRevert(ctx context.Context) error {
	var unlanded bool
	_, err := w.FinishRevert(ctx, w.planID)
	if err == nil {
		err = w.view(ctx, func(p *plan.Plan) { unlanded = p.Branch().Reverting != nil })
	}
	if err != nil || !unlanded {
		return err
	}
	return w.keep(ctx, func(p *plan.Plan, call plan.Call) { p.EditBranch(call).Reverting = nil })
}

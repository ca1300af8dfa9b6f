package branch

import (
	"context"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/plan"
)

// A step that only writes tests, which fail, is completed without landing: it is parked. The steps that depend on it
// are given its tests, which land with the first of them that passes with them.

// parked is such a step, with its work.
type parked struct {
	id     string
	checks []string
	plan.Unlanded
}

func idsOf(steps []parked) (ids []string) {
	for _, s := range steps {
		ids = append(ids, s.id)
	}
	return ids
}

// checksOf returns the steps' own checks, which a commit must pass to land their tests.
func checksOf(steps []parked) (names []string) {
	for _, s := range steps {
		names = append(names, without(s.checks, names...)...)
	}
	return names
}

// parkedFor returns, oldest first, the parked steps that a step depends on, or with no id all of them.
func (w *Worker) parkedFor(ctx context.Context, stepID string) (steps []parked, err error) {
	err = w.view(ctx, func(p *plan.Plan) {
		branch := p.Branch()
		if len(branch.Parked) == 0 {
			return
		}
		needed := upstream(p, p.Step(stepID))
		for _, id := range branch.Parked {
			if p.Step(id).Status == plan.Completed && (stepID == "" || branch.ParkedDue || needed[id]) {
				steps = append(steps, parked{id, p.Spec(p.Step(id)).Checks, p.RunStep(id).Work})
			}
		}
	})
	return steps, err
}

// upstream returns all the steps that must be finished before one can be.
func upstream(p *plan.Plan, from *plan.Step) map[string]bool {
	children := map[string][]string{}
	for _, s := range p.Steps {
		children[s.Parent] = append(children[s.Parent], s.ID)
	}
	needed := map[string]bool{}
	var visit func(*plan.Step)
	visit = func(s *plan.Step) {
		before := slices.Clone(children[s.ID])
		for whole := s; whole != nil; whole = p.Step(whole.Parent) {
			before = append(before, whole.DependsOn...)
		}
		for _, id := range before {
			if !needed[id] {
				needed[id] = true
				visit(p.Step(id))
			}
		}
	}
	if from != nil {
		visit(from)
	}
	return needed
}

// addParked merges some steps' tests onto a tree. It stops at the first conflict.
func (w *Worker) addParked(ctx context.Context, onto string, steps []parked) (merged repo.Merged, err error) {
	merged.Tree = onto
	for _, tests := range steps {
		if merged, err = w.merge(ctx, tests.Base, merged.Tree, tests.Commit); err != nil || merged.Conflicts != nil {
			break
		}
	}
	return merged, err
}

// choose returns the candidate with as many of the step's parked tests as pass. If none fits, it is the one with them
// all, since those are the files that the host has.
func (s *step) choose(ctx context.Context, tip repo.Branch) (candidate, error) {
	carried, err := s.parkedFor(ctx, "")
	if err != nil {
		return candidate{}, err
	}
	carried = slices.DeleteFunc(carried, func(tests parked) bool { return !slices.Contains(s.work.Carried, tests.id) })
	all, err := s.propose(ctx, tip, carried, nil, len(carried) == 0)
	if err != nil || len(carried) == 0 || all.conflicts != nil || all.Passed() {
		return all, err
	}
	best, err := s.propose(ctx, tip, nil, carried, true)
	if err != nil || len(carried) == 1 && !best.fits() {
		return all, err
	}
	var with []parked
	for _, tests := range carried {
		more := append(slices.Clip(with), tests)
		if len(more) == len(carried) {
			break
		}
		isIn := func(p parked) bool { return slices.Contains(idsOf(more), p.id) }
		leftOut := slices.DeleteFunc(slices.Clone(carried), isIn)
		if c, err := s.propose(ctx, tip, more, leftOut, false); err != nil {
			return c, err
		} else if c.fits() {
			best, with = c, more
		}
	}
	if !best.fits() {
		return all, nil
	}
	return best, nil
}

// mergeAround merges work that has changed tests which are not to land yet. Those changes stay with the tests,
// whose new commits it returns.
func (s *step) mergeAround(
	ctx context.Context, onto string, conflicts []string, leftOut []parked,
) (merged repo.Merged, reworked map[string]string, err error) {
	own, err := s.repo.Diff(ctx, s.work.Base, s.latest())
	if err != nil {
		return merged, nil, err
	}
	undo, reworked := map[string]repo.Entry{}, map[string]string{}
	for _, tests := range slices.Backward(leftOut) {
		theirs, err := s.repo.Diff(ctx, tests.Base, tests.Commit)
		if err != nil {
			return merged, nil, err
		}
		moved := map[string]repo.Entry{}
		for _, change := range own {
			_, taken := undo[change.Path]
			shared := slices.ContainsFunc(theirs, func(c repo.Change) bool { return c.Path == change.Path })
			if shared && !taken && slices.Contains(conflicts, change.Path) {
				undo[change.Path], moved[change.Path] = change.Before, change.After
			}
		}
		if len(moved) > 0 {
			if reworked[tests.id], err = s.rework(ctx, tests, moved); err != nil {
				return merged, nil, err
			}
		}
	}
	rest, err := s.repo.Edit(ctx, s.latest(), undo)
	if err == nil {
		merged, err = s.merge(ctx, s.work.Base, onto, rest, s.id)
	}
	return merged, reworked, err
}

func (s *step) rework(ctx context.Context, tests parked, files map[string]repo.Entry) (commit string, err error) {
	tree, err := s.repo.Edit(ctx, tests.Commit, files)
	if err == nil {
		commit, err = s.repo.Commit(ctx, tree, tests.Commit, "Unchecked changes to these tests by step "+s.id+"\n")
	}
	if err == nil {
		_, err = s.hold(ctx, tests.id, commit)
	}
	return commit, err
}

// park completes a step whose tests fail, if they are the cause: its commands must pass on the tip without them.
func (s *step) park(
	ctx context.Context, tip repo.Branch, with candidate, reviews []plan.CheckRun,
) (run.Outcome, error) {
	files := slices.DeleteFunc(slices.Clone(s.job.Brief.Checks), gate.IsCommand)
	tree, err := s.worktrees.forChecks(ctx, with.commit)
	if err != nil {
		return run.Outcome{}, err
	}
	present, err := s.decide(ctx, tree, with.commit, files, false)
	if err != nil {
		return run.Outcome{}, err
	} else if !present.Passed() {
		return s.sendBack(ctx, *s.work.Report, present.Runs)
	}
	before, err := s.check(ctx, tip.Tip, without(s.job.Brief.Checks, files...), true)
	if err != nil {
		return run.Outcome{}, err
	} else if !before.Passed() || with.Runs[len(with.Runs)-1].Name == gate.SetupName {
		return s.sendBack(ctx, *s.work.Report, with.Runs)
	}
	s.Progress.Tell("step %s: its tests fail as yet, and will land with the step that makes them pass", s.id)
	runs := slices.Concat(reviews, present.Runs, before.Runs)
	judged := engine.Judged{Runs: runs, Before: s.work.Base, After: s.latest()}
	return s.record(ctx, *s.work.Report, judged, func(p *plan.Plan, call plan.Call) {
		p.NoteParked(p.Step(s.id))
		tests := plan.Unlanded{Base: s.work.Base, Commit: s.work.Commit, Ref: s.work.Ref}
		*p.EditRunStep(call, s.id) = plan.RunStep{Work: tests}
		branch := p.EditBranch(call)
		branch.Parked = append(without(branch.Parked, append(s.work.Adopted, s.id)...), s.id)
	})
}

// unpark notes that some steps' tests have landed in a commit.
func unpark(p *plan.Plan, call plan.Call, ids []string, commit string) {
	branch := p.EditBranch(call)
	branch.Parked = without(branch.Parked, ids...)
	branch.ParkedDue = branch.ParkedDue && len(branch.Parked) > 0
	for _, id := range ids {
		if s := p.Step(id); s.Status == plan.Completed {
			*p.EditRunStep(call, id) = plan.RunStep{}
			_ = p.Account(call, id, s.Claim, func(a *plan.Account) { a.Commit = commit }) // it has that attempt
		}
	}
}

package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Open mends what a crash has left, tries the required checks and the reviewer, and makes the branch if the plan has none.
func (w *Worker) Open(ctx context.Context, planID string) (err error) {
	known, tip, err := w.attach(ctx, planID)
	if err != nil {
		return err
	}
	var hasChecks bool
	err = w.view(ctx, func(p *plan.Plan) { hasChecks = slices.ContainsFunc(p.Steps, (*plan.Step).HasChecks) })
	if err != nil {
		return err
	}
	var start string
	if tip.Tip != "" {
		start, err = w.catchUp(ctx, known, tip)
	} else {
		known, start, err = w.firstCommit(ctx)
	}
	if err != nil {
		return err
	}
	failing, err := w.tryStart(ctx, start, hasChecks)
	if err == nil {
		err = w.host.TryReviewer(ctx, w.Reviewer)
	}
	if err != nil {
		return err
	}
	if tip.Tip == "" {
		err = w.create(ctx, known, start)
	} else if start != tip.Tip {
		err = w.advance(ctx, tip, start)
	}
	if err != nil {
		return err
	}
	return w.keep(ctx, func(p *plan.Plan, call plan.Call) {
		branch := p.EditBranch(call)
		branch.Name, branch.Tip, branch.Failing = w.Name, start, failing
	})
}

// Recover mends what a crash has left, and starts nothing.
func (w *Worker) Recover(ctx context.Context, planID string) error {
	_, _, err := w.attach(ctx, planID)
	return err
}

// attach finds the plan's branch, which need not exist yet, and mends what a crash has left.
func (w *Worker) attach(ctx context.Context, planID string) (known plan.Branch, tip repo.Branch, err error) {
	w.planID = planID
	if err := w.settleRevert(ctx); err != nil {
		return known, tip, err
	}
	err = w.view(ctx, func(p *plan.Plan) {
		if known = p.Branch(); p.File != "" {
			w.planFile = path.Join(w.repo.Prefix, p.File)
		}
	})
	if err != nil {
		return known, tip, err
	}
	if tip, err = w.find(ctx, known); err != nil {
		return known, tip, err
	}
	if w.worktrees, err = newWorktrees(w.repo, filepath.Join(w.Folder, planID)); err != nil {
		return known, tip, err
	}
	if w.lastSeen = known.Tip; w.worktrees.holds(tip.CheckedOutIn) {
		if tip, err = w.takeBack(ctx, tip); err != nil {
			return known, tip, err
		}
	}
	return known, tip, w.recover(ctx, tip)
}

// find settles the branch's name. A branch that is not the plan's own is never touched.
func (w *Worker) find(ctx context.Context, known plan.Branch) (tip repo.Branch, err error) {
	if w.Name != "" && w.Name != known.Name && known.Tip != "" {
		return tip, fmt.Errorf("its work is on the branch %s, so leave out --branch", known.Name)
	}
	w.Name = cmp.Or(w.Name, known.Name, "planstep/"+w.planID)
	if tip, err = w.repo.Branch(ctx, w.Name); err != nil {
		return tip, err
	}
	switch {
	case tip.Tip != "" && w.Name != known.Name:
		return tip, fmt.Errorf("the branch %s exists already: give --branch a new name", w.Name)
	case tip.Tip == "" && known.Tip != "" && known.Tip != known.Base && !w.repo.Contains(ctx, "HEAD", known.Tip):
		name := text.ShellWord(w.Name)
		return tip, fmt.Errorf("its branch has been deleted, and HEAD lacks its commits. Bring it back with "+
			"`git branch %s %.12s`, or if HEAD has the same work, with `git branch %[1]s`", name, known.Tip)
	}
	return tip, nil
}

// catchUp returns the commit that a branch is to go on from. Once the person has merged it, that has their newer work.
func (w *Worker) catchUp(ctx context.Context, known plan.Branch, tip repo.Branch) (string, error) {
	head := repo.Head(ctx, w.repo.Root)
	if head != tip.Tip && tip.CheckedOutIn == "" && w.repo.Contains(ctx, head, tip.Tip) {
		w.Progress.Tell("going on with the branch %s from your HEAD, which has all of it", w.Name)
		tip.Tip = head
	} else {
		w.Progress.Tell("going on with the branch %s", w.Name)
	}
	return w.withPersonsEdits(ctx, known, tip)
}

// firstCommit returns the commit that a new branch is to start at: HEAD, with the plan's file if that is uncommitted.
func (w *Worker) firstCommit(ctx context.Context) (branch plan.Branch, commit string, err error) {
	branch = plan.Branch{Name: w.Name, Base: repo.Head(ctx, w.repo.Root)}
	uncommitted, err := w.repo.Uncommitted(ctx)
	if err != nil {
		return branch, "", err
	}
	file := cmp.Or(w.planFile, w.TaskFile)
	if slices.Contains(uncommitted, file) {
		folder := path.Dir(file)
		for _, other := range uncommitted {
			beside := folder != cmp.Or(w.repo.Prefix, ".") && strings.HasPrefix(other, folder+"/")
			if other == file || beside && !strings.HasSuffix(other, "/") { // a slash ends another repository
				branch.Uncommitted = append(branch.Uncommitted, other)
			}
		}
	}
	if err := w.leaveOut(ctx, without(uncommitted, branch.Uncommitted...)); err != nil {
		return branch, "", err
	}
	if w.repo.Anonymous {
		w.Progress.Tell("git has no user.name and user.email here, so the commits are in planstep's name")
	}
	if branch.Base != "" && branch.Uncommitted == nil {
		return branch, branch.Base, nil
	}
	tree, err := w.repo.WithFiles(ctx, branch.Base, branch.Uncommitted)
	if err == nil {
		commit, err = w.repo.Commit(ctx, tree, branch.Base, w.message("Add the plan", ""))
	}
	return branch, commit, err
}

// leaveOut says which uncommitted files the branch will lack, and refuses if later steps would need them.
func (w *Worker) leaveOut(ctx context.Context, files []string) error {
	var work []string
	err := w.view(ctx, func(p *plan.Plan) {
		for _, s := range p.Steps {
			if s.Status != plan.Completed || files == nil || p.LandedIn(s) != "" {
				continue
			}
			for _, changed := range cmp.Or(p.StepChange(s).Diff, &plan.Diff{}).Files {
				if file := path.Join(w.repo.Prefix, changed.Path); slices.Contains(files, file) {
					work = append(work, file)
				}
			}
		}
	})
	if work != nil {
		return fmt.Errorf("finished steps have left work uncommitted, which a branch would lack: %s. "+
			"Commit it, or go on in this folder with --in-place", text.List(lists.SortedSet(work)))
	}
	if files != nil {
		w.Progress.Tell("left out of the branch, since they are not committed: %s", text.List(files))
	}
	return err
}

// tryStart returns the required checks that fail before any work is done, if the run may begin with those.
func (w *Worker) tryStart(ctx context.Context, commit string, stepsHaveChecks bool) (failing []string, err error) {
	binding, excused, err := w.required(ctx)
	if err != nil {
		return nil, err
	}
	required := append(binding, without(excused, gate.SetupName)...)
	if len(required) == 0 && !stepsHaveChecks {
		w.Progress.Tell("warning: there is no check, so nothing is verified. `planstep init` makes the tests one")
	}
	failed, err := w.try(ctx, w.worktrees, commit, required)
	if err != nil {
		return nil, err
	}
	for _, ran := range failed {
		if !w.StartFailing && !slices.Contains(excused, ran.Name) {
			return nil, refuseToStart([]plan.CheckRun{ran})
		}
		w.Progress.Tell("%s fails already, and binds from its first pass", text.Quote(ran.Name))
		failing = append(failing, ran.Name)
	}
	return failing, nil
}

// create tells the store first, so that after a crash the branch is known for the plan's own.
func (w *Worker) create(ctx context.Context, branch plan.Branch, commit string) error {
	err := w.keep(ctx, func(p *plan.Plan, call plan.Call) {
		branch.Parked = p.Branch().Parked
		*p.EditBranch(call) = branch
	})
	if err == nil {
		err = w.advance(ctx, repo.Branch{Name: w.Name}, commit)
	}
	if err == nil {
		w.Progress.Tell("working on the new branch %s, from %.12s", w.Name, commit)
	}
	return err
}

// recover saves the work in the worktrees of a run that was killed, and tells the store what that run had landed.
func (w *Worker) recover(ctx context.Context, tip repo.Branch) error {
	var steps []*step
	err := w.view(ctx, func(p *plan.Plan) {
		for _, s := range p.Steps {
			if s.Claim == 0 {
				continue
			}
			if work := p.RunStep(s.ID).Work; work.Worktree != "" || work.Landing != nil && s.HeldByRun() {
				job := run.Job{Brief: &plan.Brief{ID: s.ID, Claim: s.Claim, Spec: p.Spec(s)}}
				job.Args.PlanID, job.Args.Agent = p.ID, s.Agent
				steps = append(steps, &step{Worker: w, job: job, id: s.ID, work: work})
			}
		}
	})
	for _, s := range steps {
		if err == nil && s.work.Worktree != "" {
			err = s.rescue(ctx)
		} else if err == nil {
			err = s.mend(ctx, tip)
		}
	}
	if err != nil {
		return err
	}
	return w.worktrees.removeAllBut(nil)
}

// rescue saves what a host had done when its run was killed.
func (s *step) rescue(ctx context.Context) error {
	root := s.work.Worktree
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		s.work.Worktree = ""
		return s.remember(ctx)
	}
	if _, err := s.save(ctx, &worktree{Worktree: s.repo.Worktree(root)}); err != nil {
		return err
	}
	s.showUnlanded(ctx)
	return s.repo.Worktree(root).Remove()
}

// mend completes a step whose commit reached the branch, though the store never heard of it.
func (s *step) mend(ctx context.Context, tip repo.Branch) error {
	if tip.Tip == "" {
		return nil
	}
	commits, err := s.repo.Log(ctx, s.work.Landing.Onto, tip.Tip)
	for _, commit := range commits {
		if len(without([]string{planTrailer + s.planID, stepTrailer + s.id}, commit.Trailers...)) == 0 {
			s.Progress.Tell("step %s had landed before the interruption", s.id)
			_, err = s.complete(ctx, commit.ID+"^", commit.ID, nil)
			break
		}
	}
	return err
}

package branch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// step is one attempt at a step, on its way from a worktree to the branch.
type step struct {
	*Worker
	job  run.Job
	id   string
	work plan.Unlanded
}

// Do has the host do a step, unless its work is complete already, and then lands that work or sends it back.
func (w *Worker) Do(ctx context.Context, job run.Job) (run.Outcome, error) {
	s := &step{Worker: w, job: job, id: job.Brief.ID}
	var overruled bool
	err := w.view(ctx, func(p *plan.Plan) { s.work, overruled = p.RunStep(s.id).Work, p.Overruled(s.id) })
	if err != nil {
		return run.Outcome{}, err
	}
	if overruled && s.work.ReportFor == s.refusedFingerprint() {
		s.work.ReportFor = s.fingerprint()
	}
	if s.work.Report == nil || s.work.ReportFor != s.fingerprint() {
		report, err := w.host.Instead(ctx, job)
		if err == nil && report.Status == "" {
			report, err = s.attempt(ctx)
		} else if err == nil {
			s.work.Base = cmp.Or(s.work.Base, w.Name) // so that a parent is known to have changed nothing
			return s.sendBack(ctx, report, nil)
		}
		if err != nil {
			s.showUnlanded(ctx)
			return run.Outcome{}, err
		} else if report.Status != plan.Completed {
			return s.sendBack(ctx, report, nil)
		}
	}
	outcome, err := s.deliver(ctx)
	if err != nil {
		s.showUnlanded(ctx)
	}
	return outcome, err
}

// fingerprint changes when a step's completed work may no longer do: when it is edited, reopened or denied.
func (s *step) fingerprint() string {
	return s.fingerprintAfter(s.job.Brief.EarlierFailures + len(s.job.Brief.Failures))
}

func (s *step) fingerprintAfter(failures int) string {
	brief := *s.job.Brief
	brief.Approval = false // it is set by asking about the work itself
	facts := []any{brief.Spec, brief.Explanation, failures}
	return fmt.Sprintf("%.12x", sha256.Sum256(text.JSON(facts)))
}

// attempt has the host work in a worktree, and saves what it leaves there however it ends.
func (s *step) attempt(ctx context.Context) (plan.Report, error) {
	s.job.Enter(plan.PhasePreparing)
	tree, facts, err := s.prepare(ctx)
	if err != nil {
		return plan.Report{}, err
	}
	s.job.Enter(plan.PhaseWorking)
	var report plan.Report
	save := sync.OnceValues(func() (bool, error) {
		if report.Status == plan.Completed {
			s.work.Report, s.work.ReportFor = &report, s.fingerprint()
		}
		return s.save(context.WithoutCancel(ctx), tree)
	})
	report, err = s.host.In(tree.Dir()).Attempt(ctx, s.job, host.Assignment{Facts: facts, Changed: func() bool {
		changed, _ := save() // its error is returned below
		return changed
	}})
	if _, unsaved := save(); unsaved != nil {
		return report, unsaved
	}
	s.worktrees.giveBack(tree)
	return report, err
}

// prepare fills a worktree with the tip, the tests that wait for this step, and the step's own earlier work.
// It returns what the host must be told of that.
func (s *step) prepare(ctx context.Context) (tree *worktree, facts map[string]any, err error) {
	if err := s.rebase(ctx); err != nil {
		return nil, nil, err
	}
	if tree, err = s.worktrees.take(ctx, s.latest()); err != nil {
		return nil, nil, err
	}
	facts = map[string]any{}
	err = s.view(ctx, func(p *plan.Plan) {
		if commit := p.LandedIn(p.Step(s.id)); commit != "" {
			facts["earlier_work"] = map[string]any{"commit": commit, "note": workWasKept}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	if s.work.Conflicts != nil {
		facts["conflicts"] = map[string]any{"files": s.work.Conflicts, "note": settleConflicts, "yours": s.work.Ref}
	}
	if len(s.work.Carried)+len(s.work.Adopted) > 0 {
		facts["tests_written_first"] = map[string]any{
			"steps": slices.Concat(s.work.Carried, s.work.Adopted), "note": passParkedTests,
		}
	}
	setup, err := s.setUp(ctx, tree, s.latest())
	if err == nil && setup != nil && tree.setUpFor == "" {
		s.work.SetUp, err = tree.Capture(ctx, s.work.Base)
	}
	if err == nil && setup != nil {
		tree.bySetup, err = tree.InSubmodules(ctx, s.work.Base, s.latest())
	}
	if setup != nil && !setup.Passed {
		s.Progress.Tell("step %s: %s", s.id, describeFailure(*setup))
		facts["setup_failed"] = setup.Output
	}
	if err == nil && s.work.Commit != "" {
		err = tree.Detach(ctx, s.work.Base)
	}
	if s.work.Worktree = tree.Root; err == nil {
		err = s.remember(ctx)
	}
	return tree, facts, err
}

const (
	settleConflicts = "Your earlier work on this step is in the files, merged with what others have landed since. " +
		"In these files the two conflict. Between the markers, theirs comes first and yours second. Keep what both " +
		"meant, remove every marker, and report again. A file that is binary, or that one side deleted, has no " +
		"markers: the git ref in `yours` has your version."
	workWasKept = "This step was reopened, and what it had landed is still in the files. Change or remove that as " +
		"the step now needs, and do not add it a second time."
	passParkedTests = "These steps wrote tests that do not pass yet. They are in your files, and land with the first " +
		"step that makes them pass. Do not weaken them."
)

// latest is the commit of the step's work, or with none the commit that it starts from.
func (s *step) latest() string { return cmp.Or(s.work.Commit, s.work.Base) }

// rebase puts the step's work on the tip. Where that conflicts, the markers become part of the work.
func (s *step) rebase(ctx context.Context) error {
	tip, err := s.tip(ctx)
	if err != nil {
		return err
	}
	waiting, err := s.parkedFor(ctx, s.id)
	if err != nil {
		return err
	}
	old := s.work
	s.work = plan.Unlanded{
		Base: tip.Tip, Ref: old.Ref, Conflicts: old.Conflicts, Adopted: old.Adopted, Asked: old.Asked,
	}
	files := tip.Tip
	var own []parked
	for _, tests := range waiting {
		if slices.Contains(old.Adopted, tests.id) {
			continue
		}
		merged, err := s.merge(ctx, tests.Base, files, tests.Commit)
		if err != nil {
			return err
		} else if merged.Conflicts != nil { // only an agent can settle that, so they become this step's own
			own, s.work.Adopted = append(own, tests), append(s.work.Adopted, tests.id)
		} else {
			files, s.work.Carried = merged.Tree, append(s.work.Carried, tests.id)
		}
	}
	if s.work.Carried != nil {
		if s.work.Base, err = s.repo.Commit(ctx, files, tip.Tip, "Add the tests that were written first"); err != nil {
			return err
		}
	}
	if old.Commit != "" {
		own = append(own, parked{Unlanded: old})
	}
	for _, change := range own {
		merged, err := s.merge(ctx, change.Base, files, change.Commit)
		if err != nil {
			return err
		}
		files, s.work.Conflicts = merged.Tree, lists.SortedSet(append(s.work.Conflicts, merged.Conflicts...))
	}
	if own != nil {
		s.work.Commit, err = s.commitUnlanded(ctx, files)
	}
	return err
}

func (s *step) commitUnlanded(ctx context.Context, tree string) (string, error) {
	subject := fmt.Sprintf("Unchecked work on step %s: %s", s.id, s.job.Brief.Title)
	return s.repo.Commit(ctx, tree, s.work.Base, text.Clip(text.Line(subject), mostSubjectBytes)+"\n")
}

// save puts a worktree's files under a ref, and reports whether the host changed any. Only then is the worktree free.
func (s *step) save(ctx context.Context, tree *worktree) (changed bool, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("the work of step %s cannot be saved, and stays in %s until a run can save it or you "+
				"delete that: %s", text.Quote(s.id), tree.Root, err.Error())
		}
	}()
	files, err := tree.Capture(ctx, s.work.Base)
	if err == nil {
		err = s.refuseWorkInSubmodules(ctx, tree, files)
	}
	if err == nil && s.work.SetUp != "" {
		files, err = s.withoutSetup(ctx, files)
	}
	if err != nil {
		return false, err
	}
	changes, err := s.repo.Diff(ctx, s.latest(), files)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(changes, changesDependencies) {
		tree.setUpFor = "" // the host may have installed them
	}
	if changes != nil {
		if s.work.Commit, err = s.commitUnlanded(ctx, files); err != nil {
			return false, err
		}
	}
	if s.work.Commit != "" {
		if s.work.Ref, err = s.hold(ctx, s.id, s.work.Commit); err != nil {
			return false, err
		}
	}
	s.work.Worktree, s.work.SetUp = "", ""
	return changes != nil, s.remember(ctx)
}

// refuseWorkInSubmodules keeps a worktree whose new files no commit of this repository can hold.
func (s *step) refuseWorkInSubmodules(ctx context.Context, tree *worktree, files string) error {
	inner, err := tree.InSubmodules(ctx, s.work.Base, files)
	if inner = without(inner, tree.bySetup...); err == nil && inner != nil {
		err = fmt.Errorf("it writes %s in a submodule, which only --in-place can keep", text.List(lists.SortedSet(inner)))
	}
	return err
}

// withoutSetup takes out of a tree what the setup command wrote, and the host left as it was.
func (s *step) withoutSetup(ctx context.Context, files string) (string, error) {
	bySetup, err := s.repo.Diff(ctx, s.latest(), s.work.SetUp)
	if err != nil {
		return "", err
	}
	byHost, err := s.repo.Diff(ctx, s.work.SetUp, files)
	if err != nil {
		return "", err
	}
	undo := map[string]repo.Entry{}
	for _, change := range bySetup {
		undo[change.Path] = change.Before
	}
	for _, change := range byHost {
		delete(undo, change.Path)
	}
	return s.repo.Edit(ctx, files, undo)
}

var unfitForRef = text.LazyRegexp(`[^\w-]`)

// hold keeps a commit under a ref of its own, so that no attempt replaces another.
func (w *Worker) hold(ctx context.Context, stepID, commit string) (ref string, err error) {
	ref = fmt.Sprintf("%s%s-%.12s", repo.RefsOf(w.planID), unfitForRef().ReplaceAllString(stepID, "_"), commit)
	return ref, w.repo.SetRef(ctx, ref, commit)
}

// remember stores the work, also if the step is no longer this attempt's: the next one builds on it.
func (s *step) remember(ctx context.Context) error {
	return s.keep(ctx, func(p *plan.Plan, call plan.Call) {
		p.EditRunStep(call, s.id).Work = s.work
		if s.work.Worktree == "" {
			// An attempt that is too old to find keeps no account, and the ref is there all the same.
			_ = p.Account(call, s.id, s.job.Brief.Claim, func(a *plan.Account) { a.Ref = s.work.Ref })
		}
	})
}

// record gives the engine a report, and in the same transaction makes an edit of the run's own.
func (s *step) record(
	ctx context.Context, report plan.Report, judged engine.Judged, also func(*plan.Plan, plan.Call),
) (run.Outcome, error) {
	args := validate.ExecuteArgs{PlanID: s.planID, Agent: s.job.Args.Agent, Report: report}
	args.StepID, args.Claim = s.id, &s.job.Brief.Claim
	judged.Then = func(p *plan.Plan, call plan.Call) {
		if status := p.Step(s.id).Status; status == plan.Completed || status == plan.Blocked {
			p.EditRunStep(call, s.id).Excused = plan.Excused{}
		}
		if also != nil {
			also(p, call)
		}
	}
	turn, err := s.engine.ReportJudged(context.WithoutCancel(ctx), args, judged)
	if turn.CheckFailure != nil {
		err = nil // it has been recorded
	}
	return run.Outcome{Turn: turn, Report: report}, err
}

// sendBack records an attempt that lands nothing. Its work is where the next attempt starts.
func (s *step) sendBack(ctx context.Context, report plan.Report, runs []plan.CheckRun) (run.Outcome, error) {
	judged := engine.Judged{Runs: runs, Before: s.work.Base, After: s.latest()}
	return s.record(ctx, report, judged, func(p *plan.Plan, call plan.Call) {
		work := &p.EditRunStep(call, s.id).Work
		work.Report, work.Landing = nil, nil
	})
}

// showUnlanded lets `planstep diff` show the work of an attempt that was cut short. The ref has it in any case.
func (s *step) showUnlanded(ctx context.Context) {
	if s.work.Commit != "" && s.work.Worktree == "" {
		judged := engine.Judged{Before: s.work.Base, After: s.work.Commit}
		_, _ = s.record(ctx, plan.Report{Status: plan.InProgress}, judged, nil)
	}
}

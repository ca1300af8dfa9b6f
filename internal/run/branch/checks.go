package branch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// verdict is what the checks made of one commit.
type verdict struct {
	gate.Verdict
	// mended are the checks that pass on it, and never had on the branch.
	mended []string
}

// required returns the plan's required checks, in two lists: those that bind, and those that have yet to pass once.
func (w *Worker) required(ctx context.Context) (binding, failing []string, err error) {
	err = w.engine.View(ctx, w.planID, func(p *plan.Plan, _ time.Time) error {
		rules, err := w.engine.RulesOf(p)
		failing = p.Branch().Failing
		binding = without(w.commandsOf(rules.Required()), failing...)
		return err
	})
	return binding, failing, err
}

// check runs some gates and the required checks on a clean checkout of a commit. The caller has the queue's turn.
func (w *Worker) check(ctx context.Context, commit string, gates []string, secondTry bool) (v verdict, err error) {
	binding, failing, err := w.required(ctx)
	if gates = append(w.commandsOf(gates), without(binding, gates...)...); err != nil || len(gates)+len(failing) == 0 {
		return v, err
	}
	tree, err := w.worktrees.forChecks(ctx, commit)
	if err != nil {
		return v, err
	}
	setup, err := w.setUp(ctx, tree, commit)
	if err != nil {
		return v, err
	} else if setup != nil && setup.Passed {
		v.mended = []string{gate.SetupName}
	} else if setup != nil && !slices.Contains(failing, gate.SetupName) {
		v.Runs = []plan.CheckRun{*setup}
		return v, nil
	}
	if v.Verdict, err = w.decide(ctx, tree, commit, gates, secondTry); err != nil || !v.Passed() {
		return v, err
	}
	for _, name := range without(failing, gate.SetupName) {
		if tried, err := w.decide(ctx, tree, commit, []string{name}, false); err != nil {
			return v, err
		} else if tried.Passed() {
			v.mended = append(v.mended, name)
		}
	}
	return v, nil
}

// decide ties each run to its commit, and not to a folder that will soon be gone.
func (w *Worker) decide(
	ctx context.Context, tree *worktree, commit string, gates []string, secondTry bool,
) (gate.Verdict, error) {
	judge := w.engine.Judge()
	judge.NoteFiles = nil
	verdict, err := judge.Decide(ctx, gate.Case{Place: w.place, Dir: tree.Dir(), Gates: gates, SecondTry: secondTry})
	for i := range verdict.Runs {
		verdict.Runs[i].Dir, verdict.Runs[i].Commit = "", commit
	}
	return verdict, err
}

// TryHead tries the required checks before there is a plan, so that no host is paid to write one that cannot be run.
func (w *Worker) TryHead(ctx context.Context) error {
	rules, err := w.engine.Checks.Rules(w.place)
	head, required := repo.Head(ctx, w.place.Dir), w.commandsOf(rules.Required())
	if err != nil || head == "" || w.StartFailing || len(required) == 0 {
		return err
	}
	// Each checkout has one such folder, so that the next trial clears away one that was killed.
	folder := filepath.Join(w.Folder, fmt.Sprintf("trial-%.6x", sha256.Sum256([]byte(w.repo.Root))))
	trial, err := newWorktrees(w.repo, folder)
	if err != nil {
		return err
	}
	lock := flock.New(folder + ".lock")
	if alone, err := lock.TryLock(); !alone {
		return err // with none, another run is trying them, and Open will
	}
	defer func() { _ = lock.Close() }()
	failed, err := w.try(ctx, trial, head, required)
	return cmp.Or(err, refuseToStart(failed), trial.removeAllBut(nil), os.Remove(trial.folder))
}

// try returns the runs that fail in a fresh worktree of a commit: of the setup command, and of each check.
func (w *Worker) try(ctx context.Context, ws *worktrees, commit string, names []string) ([]plan.CheckRun, error) {
	failed, known := w.tried[commit]
	if known || len(names) == 0 && len(w.engine.Checks.Setup(w.place)) == 0 {
		return failed, nil
	}
	w.Progress.Tell("trying the required checks in a fresh worktree")
	tree, err := ws.forChecks(ctx, commit)
	if err != nil {
		return nil, err
	}
	if setup, err := w.setUp(ctx, tree, commit); err != nil {
		return nil, err
	} else if setup != nil && !setup.Passed {
		failed = append(failed, *setup)
	}
	for _, name := range names {
		verdict, err := w.decide(ctx, tree, commit, []string{name}, true)
		if err != nil {
			return nil, err
		} else if !verdict.Passed() {
			failed = append(failed, verdict.Runs...)
		}
	}
	w.tried[commit] = failed
	return failed, nil
}

func refuseToStart(failed []plan.CheckRun) error {
	if len(failed) == 0 {
		return nil
	}
	return fmt.Errorf("no host was started. In a fresh worktree, %s\n"+
		"A worktree has only committed files. If it needs more, such as installed packages or a .env, give %s a "+
		"setup command and trust it again, or name the ignored files in %s. If the plan is to mend this failure, "+
		"add --start-failing", describeFailure(failed[0]), gate.ProjectFile, repo.IncludeFile)
}

func describeFailure(failed plan.CheckRun) string {
	return fmt.Sprintf("%s fails with exit code %d:\n%s",
		text.Quote(failed.Name), failed.ExitCode, strings.TrimSpace(failed.Output))
}

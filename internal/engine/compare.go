package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// guard holds one plan's files to the rules that it is under.
type guard struct {
	plan.Header
	protect.Guard
	// walked is true if the plan's baseline was taken without git, so that later snapshots must be too.
	walked bool
	// first is the snapshot with which the plan began in its own folder.
	first string
}

func (e *Engine) guardFor(planID string, place workspace.Place, rules gate.Rules) protect.Guard {
	return protect.Guard{
		Snapshots: e.snapshots, Owner: planID, Patterns: rules.Protect(), Commands: e.Checks.Guarded(place, rules),
	}
}

func (e *Engine) guardOf(p *plan.Plan, rules gate.Rules) guard {
	place := e.livingPlace(e.placeOf(p))
	g := guard{Header: p.Header, Guard: e.guardFor(p.ID, place, rules), walked: p.Baseline().Walked}
	if folders := p.Folders(); len(folders) > 0 && folders[0].Dir == p.Dir {
		g.first = folders[0].First
	}
	return g
}

// reasons tells an agent why a folder's files are asked about. It must not undo a person's own edit for that.
func (g guard) reasons(dir string, files protect.Judgement) []string {
	var older []string
	for _, file := range files {
		atFirst, err := g.Snapshots.Lookup(g.first, file.Path)
		if err == nil && dir == g.Dir && atFirst == file.After && !file.Appeared {
			older = append(older, protect.StoredPath(file.Path))
		}
	}
	if older == nil {
		return files.Reasons()
	}
	return append(files.Reasons(), "The change to "+text.List(older)+
		" is older than this plan and may be a person's own: only whoever made it should undo it.")
}

// guardIn returns a guard to which the marks in a folder's linked files are no change.
func (e *Engine) guardIn(ctx context.Context, g protect.Guard, dir string) protect.Guard {
	g.WithoutMarks = func(changes []repo.Change) []repo.Change { return e.withoutMarks(ctx, dir, changes) }
	return g
}

// JudgeChange says how the change between two revisions of a folder's repository bears on the tests, under a plan's
// rules. It knows of no approval and no baseline: closing does.
func (e *Engine) JudgeChange(ctx context.Context, planID, dir, from, to string) (protect.Judgement, error) {
	var g guard
	err := e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		rules, err := e.RulesOf(p)
		g = e.guardOf(p, rules)
		return err
	})
	if err != nil {
		return nil, err
	}
	before, beforeErr := e.snapshots.OfCommit(ctx, planID, dir, from)
	after, afterErr := e.snapshots.OfCommit(ctx, planID, dir, to)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return e.guardIn(ctx, g.Guard, dir).Judge(ctx, before.Tree, after.Tree)
}

// NoteApproved is for files that a run lands with a person's approval, so that closing does not ask again.
func (e *Engine) NoteApproved(ctx context.Context, planID string, files []protect.File) error {
	return e.write(ctx, Executor, func(t *txn) error {
		p, err := t.loadOwn(planID)
		if err != nil {
			return err
		}
		return t.approveFiles(p, changedFiles(p.Dir, files))
	})
}

func changedFiles(dir string, files []protect.File) (changed []plan.ChangedFile) {
	for _, f := range files {
		changed = append(changed,
			plan.ChangedFile{Dir: dir, Path: protect.StoredPath(f.Path), Mark: protect.Mark(f.After)})
	}
	return changed
}

// lookPatience is longer than snapshotPatience, since without these snapshots a plan cannot close.
const lookPatience = 2 * time.Minute

// look takes a snapshot of each folder, in a repository or not.
func (g guard) look(ctx context.Context, dirs []string) (folders []protect.Folder, _ error) {
	patient, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	for _, dir := range dirs {
		folder, err := g.Look(patient, dir, g.walked)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), filesUnknown(dir, err))
		}
		g.Snapshots.Sighted(g.ID, dir, folder.Tree)
		folders = append(folders, folder)
	}
	return folders, nil
}

func filesUnknown(dir string, cause error) error {
	return rulesUnknown(
		fmt.Errorf("the owner's rules need a snapshot of the files in %s, which failed: %w", dir, cause))
}

// comparison is how a plan's protected files stand.
type comparison struct {
	difference plan.Difference
	// addedTo are the protected files that have only gained tests.
	addedTo []string
	folders []comparedFolder
}

type comparedFolder struct {
	protect.Folder
	// intact is true if no plan would find a difference there.
	intact bool
}

func (c comparison) testsAdded() plan.Findings {
	if len(c.addedTo) == 0 {
		return nil
	}
	files := text.List(lists.SortedSet(c.addedTo))
	return plan.Findings{{Kind: plan.FindingTestsAdded, Text: "Protected tests were added to: " + files + "."}}
}

// compare reads files, so it must not be called inside a transaction.
func (e *Engine) compare(ctx context.Context, g guard, folders []protect.Folder) (found comparison, _ error) {
	if err := e.upgradePlan(ctx, g.Header, g.Guard, folders); err != nil {
		return found, err
	}
	for _, now := range folders {
		files, intact, err := e.compareFolder(ctx, g, now)
		if err != nil {
			return found, cmp.Or(ctx.Err(), filesUnknown(now.Dir, err))
		}
		found.folders = append(found.folders, comparedFolder{now, intact})
		found.addedTo = append(found.addedTo, files.Paths(protect.TestsAddedTo)...)
		files = slices.DeleteFunc(files, func(f protect.File) bool { return !f.Asks() })
		found.difference.Files = append(found.difference.Files, changedFiles(now.Dir, files)...)
		if len(files) > 0 {
			where := "In " + now.Dir
			if e.caller.onBranch {
				where = "On the run's branch" // that checkout will be gone
			}
			found.difference.Text += secret.MaskKnown(where + "\n" + g.Show(ctx, files))
			found.difference.Reasons = append(found.difference.Reasons, g.reasons(now.Dir, files)...)
		}
	}
	return found, nil
}

// compareFolder also reports whether the folder is as its own record expects, which may hold more than the plan does.
func (e *Engine) compareFolder(
	ctx context.Context, g guard, now protect.Folder,
) (files protect.Judgement, intact bool, err error) {
	if err := e.upgradeFolder(ctx, g.Header, g.Guard, now); err != nil {
		return nil, false, err
	}
	var base plan.Baseline
	var record folderRecord
	var onBranch bool
	err = e.read(ctx, func(t *txn) error {
		p, err := t.loadOwn(g.ID)
		if err == nil {
			base, onBranch = baselineIn(p, now.Dir), p.Branch().Name != ""
			record, err = t.readFolderRecord(p.Header, recordKey(p, now.Dir))
		}
		return err
	})
	if err != nil {
		return nil, false, err
	}
	guard, owners := e.guardIn(ctx, g.Guard, now.Dir), append(record.Plans, g.ID)
	now.Approved = record.Approved
	if files, err = guard.Compare(ctx, base, now, owners); err != nil {
		return nil, false, err
	}
	if !onBranch { // no ignored file lands there
		ignored, err := guard.Ignored(ctx, now, g.Created)
		if err != nil {
			return nil, false, err
		}
		files = append(files, ignored...)
	}
	var forAny protect.Judgement
	if record.Baseline != base {
		forAny, err = guard.Compare(ctx, record.Baseline, now, owners)
	}
	// A baseline that was taken here has what the folder was held to before.
	if now.Dir != g.Dir || base.Committed == "" {
		files = protect.Merge(files, forAny)
	}
	return files, !slices.ContainsFunc(slices.Concat(files, forAny), protect.File.Asks), err
}

// refreshDifference lets a person who is about to decide see the protected files as they are now. Where that
// cannot be done they see the difference that was found last, and closing compares the files again anyway.
func (e *Engine) refreshDifference(ctx context.Context, planID string) {
	var g guard
	var dirs []string
	err := e.read(ctx, func(t *txn) error {
		p, err := t.loadOwn(planID)
		if err != nil || p.State != plan.StateReadyToAggregate && len(p.Difference().Files) == 0 {
			return err
		}
		rules, err := e.RulesOf(p)
		if err != nil || !rules.OnFiles() || p.Branch().Name != "" { // no folder need have a branch's files
			return err
		}
		// Not this process's own worktree: a person decides from anywhere.
		g, dirs = e.guardOf(p, rules), p.CompletedIn()
		for _, file := range p.Difference().Files {
			dirs = append(dirs, file.Dir)
		}
		return nil
	})
	if dirs = existing(dirs); err != nil || len(dirs) == 0 || e.Require(Approver) != nil {
		return
	}
	folders, err := g.look(ctx, dirs)
	if err != nil {
		return
	}
	if found, err := e.compare(ctx, g, folders); err == nil {
		_ = e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
			if p.Events == g.Events {
				p.NoteDifference(call, found.difference)
			}
			return nil
		})
	}
}

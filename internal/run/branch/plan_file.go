package branch

import (
	"context"
	"fmt"

	"github.com/planstep/planstep/internal/planfile/link"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// The branch's copy of the plan's file becomes the person's when they merge. So it must gain what they have written
// in their own since, and lose none of their tasks unseen.

// firstOf returns the commit that a branch began with.
func (w *Worker) firstOf(ctx context.Context, branch plan.Branch, tip string) string {
	if branch.Uncommitted == nil && branch.Base != "" {
		return branch.Base
	}
	return w.repo.FirstAfter(ctx, branch.Base, tip)
}

// lostIn returns the steps whose items a tree's plan file lacks, or words otherwise. With no such file, it is false.
func (w *Worker) lostIn(ctx context.Context, tree string) (steps []string, exists bool, _ error) {
	file, content, err := w.repo.ReadFile(ctx, tree, w.planFile)
	if err != nil || !file.Exists() {
		return nil, false, err
	}
	err = w.view(ctx, func(p *plan.Plan) { steps = link.LostIn(p, content) })
	return steps, true, err
}

// withPersonsEdits returns a commit on the tip with the edits in the person's own plan file, or with none the tip.
func (w *Worker) withPersonsEdits(ctx context.Context, branch plan.Branch, tip repo.Branch) (string, error) {
	if w.planFile == "" || tip.CheckedOutIn != "" {
		return tip.Tip, nil
	}
	if file, _, err := w.repo.ReadFile(ctx, tip.Tip, w.planFile); err != nil || !file.Exists() {
		return tip.Tip, err
	}
	first := w.firstOf(ctx, branch, tip.Tip)
	edited, err := w.repo.WithFiles(ctx, first, []string{w.planFile})
	if err != nil {
		return "", err
	}
	if lost, exists, err := w.lostIn(ctx, edited); err != nil || !exists || lost != nil {
		return tip.Tip, err // their copy is not the one that the plan follows
	}
	merged, err := w.merge(ctx, first, tip.Tip, edited)
	if err == nil && merged.Conflicts != nil {
		w.Progress.Tell("your %s replaces the branch's, which stays in %.12s", text.Quote(w.planFile), tip.Tip)
		merged.Tree, err = w.repo.WithFiles(ctx, tip.Tip, []string{w.planFile})
	}
	if err != nil {
		return "", err
	}
	if changes, err := w.repo.Diff(ctx, tip.Tip, merged.Tree); err != nil || changes == nil {
		return tip.Tip, err // marks that are due can wait for the next step's commit
	}
	files, err := w.mark(ctx, merged.Tree)
	if err != nil {
		return "", err
	}
	return w.commitOn(ctx, tip, files, w.message("Update the plan", ""))
}

// noteLostTasks makes a finding of the items that were dropped or reworded on the branch.
func (w *Worker) noteLostTasks(ctx context.Context, tip string) error {
	if w.planFile == "" {
		return nil
	}
	lost, _, err := w.lostIn(ctx, tip)
	var branch plan.Branch
	if err == nil && lost != nil {
		err = w.view(ctx, func(p *plan.Plan) { branch = p.Branch() })
	}
	if err == nil && lost != nil {
		var neverThere []string
		neverThere, _, err = w.lostIn(ctx, w.firstOf(ctx, branch, tip))
		lost = without(lost, neverThere...)
	}
	if err != nil {
		return err
	}
	var found plan.Findings
	if lost != nil {
		found = plan.Findings{{Kind: plan.FindingEditedOnBranch, Counts: true, Text: fmt.Sprintf(
			"On the branch, %s has had the items of these steps dropped or reworded: %s.",
			text.Quote(w.planFile), text.List(lost))}}
	}
	return w.keep(ctx, func(p *plan.Plan, call plan.Call) { p.NoteFindings(call, found, plan.FindingEditedOnBranch) })
}

package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/plan"
)

// guard is all that comparing a plan's protected files takes, read in one transaction.
type guard struct {
	plan.Header
	patterns protect.Patterns
	// late are the patterns that were set after the plan was made. Their files are compared with its first commit.
	late        protect.Patterns
	firstCommit string
	noted       protect.Note
	worktrees   map[string]worktreeNote
}

func (t *txn) guardOf(p *plan.Plan, patterns, dirs []string) (guard, error) {
	g := guard{Header: p.Header, patterns: patterns, late: slices.Clone(patterns), worktrees: map[string]worktreeNote{}}
	if len(patterns) == 0 {
		return g, nil
	}
	for _, set := range p.NotedRules() {
		g.late = slices.DeleteFunc(g.late, func(pattern string) bool { return slices.Contains(set.Protect, pattern) })
	}
	g.noted, g.firstCommit = p.NotedFiles(), p.Charter().FirstCommit
	for _, dir := range dirs {
		var s worktreeNote
		if err := t.ReadShared(worktreeNoteName(p.Header, dir), &s); err != nil {
			return g, err
		}
		g.worktrees[dir] = s
	}
	return g, nil
}

// comparison is how a plan's protected files stand.
type comparison struct {
	difference plan.Difference
	// expected is what each worktree should have, and intact are those with no difference for any plan.
	expected map[string]protect.Note
	intact   []string
}

// compare reads files, so it must not be called inside a transaction.
func (e *Engine) compare(ctx context.Context, g guard) comparison {
	found := comparison{expected: map[string]protect.Note{}}
	copies, difference := e.copies(), &found.difference
	for _, dir := range slices.Sorted(maps.Keys(g.worktrees)) {
		s := g.worktrees[dir]
		var committed, carried protect.Note
		if len(g.late) > 0 {
			committed = copies.Committed(ctx, dir, g.late, g.firstCommit)
		}
		if !s.Settled && (dir != g.Dir || len(g.late) > 0) {
			carried = s.Files
		}
		expected := overlay(carried, committed, g.noted, s.Approved)
		found.expected[dir] = expected
		changed := e.changed(dir, expected, g.patterns)
		if len(changed) == 0 {
			if len(e.changed(dir, overlay(s.Files, s.Approved), g.patterns)) == 0 {
				found.intact = append(found.intact, dir)
			}
			continue
		}
		for _, path := range changed.Paths() {
			difference.Files = append(difference.Files, plan.ChangedFile{Dir: dir, Path: path, Mark: changed[path]})
		}
		difference.Text += fmt.Sprintf("In %s\n%s", dir, copies.Show(expected, changed))
	}
	difference.Text = secret.MaskKnown(difference.Text)
	return found
}

// changed returns the protected files that differ from a note by more than planstep's own marks.
func (e *Engine) changed(dir string, note protect.Note, patterns protect.Patterns) protect.Note {
	changed := e.copies().Changed(dir, note, patterns)
	maps.DeleteFunc(changed, func(file, mark string) bool { return e.Marked().OnlyMarks(file, note[file], mark) })
	return changed
}

// refreshDifference lets a person who is about to decide see the protected files as they are now. Where that
// cannot be done they see the difference that was found last, and closing compares the files again anyway.
func (e *Engine) refreshDifference(ctx context.Context, planID string) {
	var g guard
	err := e.read(ctx, func(t *txn) error {
		p, err := t.loadOwn(planID)
		if err != nil || p.State != plan.StateReadyToAggregate && len(p.Difference().Files) == 0 {
			return err
		}
		rules, err := e.rulesOf(p)
		if err != nil || len(rules.Protect()) == 0 {
			return err
		}
		// Not this process's own worktree: a person decides from anywhere.
		dirs := p.CompletedIn()
		for _, file := range p.Difference().Files {
			dirs = append(dirs, file.Dir)
		}
		g, err = t.guardOf(p, rules.Protect(), existing(dirs))
		return err
	})
	if err != nil || len(g.worktrees) == 0 || e.Require(Approver) != nil {
		return
	}
	difference := e.compare(ctx, g).difference
	_ = e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		if p.Events == g.Events {
			p.NoteDifference(call, difference)
		}
		return nil
	})
}

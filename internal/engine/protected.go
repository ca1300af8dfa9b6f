package engine

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/planstep/planstep/internal/engine/protect"
	"github.com/planstep/planstep/plan"
)

// worktreeNote is what a worktree's protected files should be. It outlives plans, so that
// starting over does not make a changed file the new normal.
type worktreeNote struct {
	Files protect.Note `json:"files,omitempty"`
	// Approved are the marks that a person has approved since, which count for every plan.
	Approved protect.Note `json:"approved,omitempty"`
	// Settled is true from when a plan is completed with the files as they should be, until the next is made.
	// What changes in between is taken as people's own work.
	Settled bool `json:"settled,omitempty"`
}

func worktreeNoteName(h plan.Header, dir string) sharedName {
	return sharedName{Tenant: h.Tenant, Workspace: h.Workspace, Kind: "protected", Key: dir}
}

func (t *txn) editWorktreeNote(h plan.Header, dir string, change func(*worktreeNote)) error {
	var s worktreeNote
	return t.editShared(worktreeNoteName(h, dir), &s, func() error {
		change(&s)
		return nil
	})
}

// add notes the files that are not noted yet.
func (s *worktreeNote) add(files protect.Note) {
	if s.Settled {
		*s = worktreeNote{}
	}
	for file, mark := range s.Approved {
		if mark == "" && files[file] != "" { // it was deleted with approval, and is back
			delete(s.Approved, file)
			delete(s.Files, file)
		}
	}
	s.Files = overlay(files, s.Files)
}

// overlay merges notes, the later over the earlier.
func overlay(notes ...protect.Note) protect.Note {
	merged := protect.Note{}
	for _, note := range notes {
		maps.Copy(merged, note)
	}
	return merged
}

func (e *Engine) copies() protect.Copies {
	if e.Checks.TrustDir == "" {
		return ""
	}
	return protect.Copies(filepath.Join(e.Checks.TrustDir, "protected"))
}

// carryOver returns the note for a new plan: the files as they are, but for differences that nobody approved.
func (t *txn) carryOver(p *plan.Plan, present protect.Note) (noted protect.Note, err error) {
	err = t.editWorktreeNote(p.Header, p.Dir, func(s *worktreeNote) {
		s.add(present)
		noted = overlay(s.Files, s.Approved)
	})
	return noted, err
}

// carryTo holds another worktree, in which a plan is worked on, to the plan's note, for its later plans too.
func (t *txn) carryTo(p *plan.Plan, dir string) error {
	if dir == "" || dir == p.Dir || len(p.NotedRules()) == 0 || len(p.NotedFiles()) == 0 {
		return nil
	}
	var held worktreeNote
	if err := t.readShared(worktreeNoteName(p.Header, dir), &held); err != nil || held.Files != nil && !held.Settled {
		return err
	}
	return t.editWorktreeNote(p.Header, dir, func(s *worktreeNote) { s.add(p.NotedFiles()) })
}

// approveFiles makes a difference that a person has approved what its worktrees should have.
func (t *txn) approveFiles(p *plan.Plan, files []plan.ChangedFile) error {
	byDir := map[string]protect.Note{}
	for _, file := range files {
		if byDir[file.Dir] == nil {
			byDir[file.Dir] = protect.Note{}
		}
		byDir[file.Dir][file.Path] = file.Mark
	}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		err := t.editWorktreeNote(p.Header, dir, func(s *worktreeNote) { s.Approved = overlay(s.Approved, byDir[dir]) })
		if err != nil {
			return err
		}
	}
	return nil
}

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
		if err := t.readShared(worktreeNoteName(p.Header, dir), &s); err != nil {
			return g, err
		}
		g.worktrees[dir] = s
	}
	return g, nil
}

// compare returns the difference, and the worktrees that have none for any plan. It reads files.
func (e *Engine) compare(ctx context.Context, g guard) (difference plan.Difference, intact []string) {
	copies := e.copies()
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
		changed := copies.Changed(dir, expected, g.patterns)
		if len(changed) == 0 {
			if len(copies.Changed(dir, overlay(s.Files, s.Approved), g.patterns)) == 0 {
				intact = append(intact, dir)
			}
			continue
		}
		for _, path := range changed.Paths() {
			difference.Files = append(difference.Files, plan.ChangedFile{Dir: dir, Path: path, Mark: changed[path]})
		}
		difference.Text += fmt.Sprintf("In %s\n%s", dir, copies.Show(expected, changed))
	}
	if e.Checks.Redact != nil {
		difference.Text = e.Checks.Redact(difference.Text)
	}
	return difference, intact
}

// refreshDifference lets a person who is about to decide see the protected files as they are now. Where that
// cannot be done they see the difference that was found last, and closing compares the files again anyway.
func (e *Engine) refreshDifference(ctx context.Context, planID string) {
	var g guard
	err := e.read(ctx, func(t *txn) error {
		p, _, err := t.loadOwn(planID)
		if err != nil || p.State != plan.StateReadyToAggregate && len(p.Difference().Files) == 0 {
			return err
		}
		rules, err := e.rulesOf(p)
		if err != nil || len(rules.Protect()) == 0 {
			return err
		}
		// Not this process's own worktree: a person decides from anywhere.
		dirs := workedIn(p)
		for _, file := range p.Difference().Files {
			dirs = append(dirs, file.Dir)
		}
		g, err = t.guardOf(p, rules.Protect(), existing(dirs))
		return err
	})
	if err != nil || len(g.worktrees) == 0 || e.Require(ctx, Approver) != nil {
		return
	}
	difference, _ := e.compare(ctx, g)
	_ = e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		if p.Events == g.Events {
			p.NoteDifference(call, difference)
		}
		return nil
	})
}

func (t *txn) carryToEach(p *plan.Plan, dirs []string) error {
	for _, dir := range dirs {
		if err := t.carryTo(p, dir); err != nil {
			return err
		}
	}
	return nil
}

// settle notes that a plan was completed with these worktrees' protected files as they should be.
func (t *txn) settle(p *plan.Plan, dirs []string) error {
	for _, dir := range dirs {
		if err := t.editWorktreeNote(p.Header, dir, func(s *worktreeNote) { s.Settled = true }); err != nil {
			return err
		}
	}
	return nil
}

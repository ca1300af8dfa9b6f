package engine

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/plan"
)

// worktreeNote is what a worktree's protected files should be. It outlives plans, so that
// starting over does not make a changed file the new normal.
type worktreeNote struct {
	Files protect.Note `json:"files,omitempty"`
	// Approved are the marks that a person has approved since, which count for every plan.
	Approved protect.Note `json:"approved,omitempty"`
	// Settled is true from when a plan is completed with the files as they should be, until another is made or
	// worked on. What changes in between is taken as people's own work.
	Settled bool `json:"settled,omitempty"`
}

func worktreeNoteName(h plan.Header, dir string) layout.SharedName {
	return layout.SharedName{Tenant: h.Tenant, Workspace: h.Workspace, Kind: "protected", Key: dir}
}

func (t *txn) editWorktreeNote(h plan.Header, dir string, change func(*worktreeNote)) error {
	var s worktreeNote
	return t.EditShared(worktreeNoteName(h, dir), &s, func() error {
		change(&s)
		return nil
	})
}

// add notes the files that a new plan finds, but for those that are noted already.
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

// resume holds the worktree to the note of a plan that was made earlier, and is not completed.
func (s *worktreeNote) resume(noted protect.Note) {
	if s.Settled {
		s.Files, s.Settled = nil, false
	}
	s.Files = overlay(noted, s.Files)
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

// carryTo holds a worktree in which a plan is worked on to that plan's note, for its later plans too.
func (t *txn) carryTo(p *plan.Plan, dir string) error {
	protects := slices.ContainsFunc(p.NotedRules(), func(set plan.RuleSet) bool { return len(set.Protect) > 0 })
	if !protects || p.State == plan.StateCompleted {
		return nil
	}
	dir = cmp.Or(dir, p.Dir)
	var held worktreeNote
	if err := t.ReadShared(worktreeNoteName(p.Header, dir), &held); err != nil || held.Files != nil && !held.Settled {
		return err
	}
	if len(p.NotedFiles()) == 0 {
		return nil
	}
	return t.editWorktreeNote(p.Header, dir, func(s *worktreeNote) { s.resume(p.NotedFiles()) })
}

// carryCompared keeps in each worktree what a closing found: a completed plan settles those that are
// intact, and any other leaves them held to what it expected.
func (t *txn) carryCompared(p *plan.Plan, found comparison) error {
	for _, dir := range slices.Sorted(maps.Keys(found.expected)) {
		err := t.editWorktreeNote(p.Header, dir, func(s *worktreeNote) {
			if p.State != plan.StateCompleted {
				s.resume(found.expected[dir])
			} else if slices.Contains(found.intact, dir) {
				s.Settled = true
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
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

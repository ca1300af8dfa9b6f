package plan

import "fmt"

// Worktrees returns the plan's folder, and each other one from which a completed step was reported.
func (p *Plan) Worktrees() []string {
	dirs := []string{p.Dir}
	for _, s := range p.Steps {
		if s.Status == Completed && s.has(elsewhere) && p.Work(s).Dir != "" {
			dirs = append(dirs, p.Work(s).Dir)
		}
	}
	return distinct(dirs)
}

// noteWorktree keeps where a step was completed, if that is not the plan's folder.
func (p *Plan) noteWorktree(call Call, s *Step) {
	if s.set(elsewhere, call.Worktree != "" && call.Worktree != p.Dir); s.has(elsewhere) {
		p.editWork(s).Dir = call.Worktree
	}
}

// NoteFirstCommit records the commit that was checked out when the plan was made.
func (p *Plan) NoteFirstCommit(commit string) { p.editCharter().FirstCommit = commit }

// Where says on what a check ran, as "in /src/app at 1a2b3c4d, with uncommitted files".
// It is empty if that is not known.
func (r CheckRun) Where() (where string) {
	if r.Dir == "" {
		return ""
	}
	if where = "in " + r.Dir; r.Commit != "" {
		where += fmt.Sprintf(" at %.8s", r.Commit)
	}
	if r.Uncommitted {
		where += ", with uncommitted files"
	}
	return where
}

// KeepClaim renews the lease of an agent that waits for a step's checks, which began in this epoch.
// It reports whether the claim still stands.
func (p *Plan) KeepClaim(call Call, stepID string, epoch int) bool {
	s := p.byID[stepID]
	if s == nil || !s.heldBy(call.Agent) || s.Epoch != epoch || p.State.Closed() {
		return false
	}
	if s.LeaseUntil.Sub(call.Now) < call.Lease*9/10 { // a fresh lease is not worth a write
		s.LeaseUntil = call.Now.Add(call.Lease)
		p.touch(call)
	}
	return true
}

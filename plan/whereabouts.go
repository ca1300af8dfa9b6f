package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/plan/remedy"
)

// This file says who a caller is and where it works, where the call does not.

// Request is what bears on that in a take or a report.
type Request struct {
	// Dir is the worktree that the call names, if any.
	Dir     string
	StepIDs []string
	Reports bool
}

// Place fills in a call's Agent and Worktree for a request, and returns the steps that it reports or would resume.
func (p *Plan) Place(call *Call, r Request) (steps []*Step) {
	for _, id := range r.StepIDs {
		if s := p.byID[id]; s != nil {
			steps = append(steps, s)
		}
	}
	call.Worktree = cmp.Or(r.Dir, call.Via)
	if call.Agent == "" {
		call.Agent = p.unnamedCaller(*call, r, steps)
	}
	if len(r.StepIDs) == 0 {
		steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool { return s.Status != InProgress })
	}
	for _, s := range steps {
		// A take through another worktree's server is a new start there. A report must name that worktree.
		if r.Dir == "" && s.claimedBy(call.Agent) && (r.Reports || p.LatestAttempt(s).cameVia(call.Via)) {
			call.Worktree = cmp.Or(p.LatestAttempt(s).Dir, call.Worktree)
			break
		}
	}
	return steps
}

// Unnamed is the name of a caller that gives none, when it neither takes nor reports.
func (p *Plan) Unnamed(call Call) string { return p.unnamedCaller(call, Request{}, nil) }

// unnamedCaller tells apart by their worktrees the callers that give no name.
func (p *Plan) unnamedCaller(call Call, r Request, named []*Step) string {
	if p.Checklist || p.Dir == "" {
		return ""
	}
	// Through the same server it is the same agent, wherever it has done the work since.
	for _, s := range named {
		attempt := p.LatestAttempt(s)
		resumes := s.Status == InProgress && r.Dir == ""
		if (r.Reports || resumes) && attempt.Number > 0 && IsUnnamed(attempt.Agent) && attempt.cameVia(call.Via) {
			return attempt.Agent
		}
	}
	dir, own := p.dirOf(call), ""
	if dir != p.Dir {
		own = remedy.UnnamedPrefix + filepath.Base(dir) + "-" + strings.ToLower(digest(dir)[:4])
	}
	if p.first(func(s *Step) bool { return s.claimedBy(own) }) != nil {
		return own
	}
	movedHere := func(s *Step) bool {
		return s.Status == InProgress && IsUnnamed(s.Agent) && p.LatestAttempt(s).Dir == dir
	}
	if s := p.first(movedHere); s != nil {
		return s.Agent
	}
	return own
}

// IsUnnamed reports whether an agent did not choose its name.
func IsUnnamed(agent string) bool {
	return agent == "" || strings.HasPrefix(agent, remedy.UnnamedPrefix)
}

// cameVia reports whether the attempt's agent used the server in a folder. It is true if either is not known, since
// a server outside the workspace may serve any worktree.
func (a Attempt) cameVia(server string) bool { return a.Via == server || a.Via == "" || server == "" }

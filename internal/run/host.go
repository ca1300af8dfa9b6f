package run

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Host is a program with a model and tools of its own, which takes every role.
type Host interface {
	// Plan stores a plan for a draft, and returns its id.
	Plan(ctx context.Context, draft plan.Draft) (string, error)
	// Do makes an attempt at a step that args.Agent has taken. A step that it leaves in progress is taken over.
	Do(ctx context.Context, args validate.ExecuteArgs, brief *plan.Brief) (Attempt, error)
	// Revise reports whether looking at the plan again, for this reason, changed it.
	Revise(ctx context.Context, planID, why string) (bool, error)
	// Answer stores the plan's answer, and returns it.
	Answer(ctx context.Context, planID string) (string, error)
}

// NewAgent returns a name that no agent has had, and by which a later run knows a run's steps.
func NewAgent() string { return agentPrefix + strings.ToLower(rand.Text()[:5]) }

// agentForStep is a new one for each start of a host, which knows nothing of the last and so needs every message.
func (r *run) agentForStep() string {
	if r.Host != nil {
		return NewAgent()
	}
	return r.agent
}

package remedy

import (
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// Situation is what can be done with a plan, as one agent finds it.
type Situation struct {
	PlanID string
	// Agent is the name that the reader works under, if any.
	Agent string
	// ClosedAs is the state of a closed plan.
	ClosedAs string
	// Finished is true when no step is left, and the plan is still open.
	Finished bool
	Ready    []string
	Taken    []Claim
	Blocked  []string
	// Held are the steps that wait for a person, and PlanHeld says that the plan itself does.
	Held     []string
	PlanHeld bool
	// Asking are the steps that wait for a person's answer.
	Asking []string
	// Denied are those of Blocked that a person said no to, and PlanDenied is true if they denied the plan.
	Denied     []string
	PlanDenied bool
	// These say why a plan that is Finished is not simply to be closed.
	CheckFailed, FilesDenied, Reopened bool
}

// Claim is a step in an agent's hands.
type Claim struct{ StepID, Agent string }

// Holder names an agent in a sentence.
func Holder(agent string) string {
	if agent == "" {
		return "the unnamed agent"
	} else if worktree, unnamed := strings.CutPrefix(agent, UnnamedPrefix); unnamed {
		return "the unnamed agent in worktree " + text.Quote(text.Clip(worktree, 100))
	}
	return "agent " + text.Quote(text.Clip(agent, 100))
}

// StepsAre starts a clause about some steps.
func StepsAre(ids []string) string {
	if len(ids) == 1 {
		return "step " + text.List(ids) + " is"
	}
	return "steps " + text.List(ids) + " are"
}

// UnnamedPrefix starts the name of an agent that is known only by its worktree.
const UnnamedPrefix = "worktree:"

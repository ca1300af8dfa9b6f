package gate

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
)

// Policy is the part of the [policy] table that a project may set too. Each member only ever tightens a rule.
type Policy struct {
	// ApprovePlans makes every plan wait for a person.
	ApprovePlans bool `toml:"approve_plans" json:"approve_plans,omitempty"`
	// ApproveCommands are those, such as "git push", that hooks deny outside a step approved for them.
	ApproveCommands []string `toml:"approve_commands" json:"approve_commands,omitempty"`
}

// with returns the stricter of two policies, member by member.
func (p Policy) with(other Policy) Policy {
	return Policy{
		ApprovePlans:    p.ApprovePlans || other.ApprovePlans,
		ApproveCommands: lists.SortedSet(slices.Concat(p.ApproveCommands, other.ApproveCommands)),
	}
}

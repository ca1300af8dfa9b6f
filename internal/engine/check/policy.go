package check

// Policy is the part of the [policy] table that a project may set too. Each member only ever tightens a rule.
type Policy struct {
	// ApprovePlans makes every plan wait for a person.
	ApprovePlans bool `toml:"approve_plans" json:"approve_plans,omitempty"`
}

// with returns the stricter of two policies, member by member.
func (p Policy) with(other Policy) Policy {
	return Policy{ApprovePlans: p.ApprovePlans || other.ApprovePlans}
}

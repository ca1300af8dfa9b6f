package config

import "github.com/planstep/planstep/internal/gate"

// Policy is the operator's [policy] table. A key that relaxes a rule belongs
// here, and not in gate.Policy, which a project's file may set too.
type Policy struct {
	gate.Policy
	// FreeTools may take values from other steps without a person's approval.
	FreeTools []string `toml:"free_tools"`
}

package engine

import (
	"context"
	"fmt"
	"os/user"

	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// Role is what a principal may do. Each role includes those before it.
type Role int

// The roles.
const (
	Viewer Role = iota
	Executor
	Approver
)

func (r Role) String() string { return [...]string{"viewer", "executor", "approver"}[r] }

// ParseRole returns the role with a name.
func ParseRole(name string) (Role, error) {
	for role := Viewer; role <= Approver; role++ {
		if role.String() == name {
			return role, nil
		}
	}
	return Viewer, fmt.Errorf("the role must be viewer, executor or approver, not %q", name)
}

// DefaultTenant is what people call the empty tenant, which has the plans made with no sign-in.
const DefaultTenant = "default"

// TenantNamed returns the tenant that people know by a name.
func TenantNamed(name string) string {
	if name == DefaultTenant {
		return ""
	}
	return name
}

// Principal is who makes a call. A principal sees only its tenant's plans.
type Principal struct {
	// Name goes into the history as the caller.
	Name   string
	Tenant string
	Role   Role
	// Actor is an agent unless AsPerson says otherwise.
	Actor plan.Actor
}

type principalKey struct{}

// WithPrincipal returns a context whose calls are made by who.
func WithPrincipal(ctx context.Context, who Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, who)
}

// Principal returns who makes the calls of a context.
func (e *Engine) Principal(ctx context.Context) Principal {
	if who, ok := ctx.Value(principalKey{}).(Principal); ok {
		return who
	}
	return e.Local
}

// AsPerson returns a context whose calls are a person's own, made through via:
// "on the command line", say. Only an edge that an agent cannot reach by a tool may call it.
func (e *Engine) AsPerson(ctx context.Context, via string) context.Context {
	who := e.Principal(ctx)
	if who.Name == "" {
		who.Name = localUser()
	}
	who.Name, who.Actor = who.Name+" ("+via+")", plan.ByPerson
	return WithPrincipal(ctx, who)
}

func localUser() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "the local user"
}

// Require refuses a principal whose role is below the one needed.
func (e *Engine) Require(ctx context.Context, needs Role) error {
	if who := e.Principal(ctx); who.Role < needs {
		return plan.Refuse(plan.Forbidden, "", "You are signed in with the role %s, and this needs the role %s.",
			who.Role, needs).Advise(advice.OtherToken{})
	}
	return nil
}

package engine

import (
	"fmt"
	"os"
	"os/user"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// Role is what a principal may do. Each role includes those before it.
type Role int

// The roles.
const (
	// Nobody is the role of a call whose caller is not known. It may do nothing.
	Nobody Role = iota - 1
	Viewer
	Executor
	Approver
)

func (r Role) String() string { return [...]string{"nobody", "viewer", "executor", "approver"}[r+1] }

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
	// Actor is an agent unless asPerson says otherwise.
	Actor plan.Actor
	// Remote is true of a caller over HTTP, who may not be able to read this machine's files.
	Remote bool
}

// caller is all that an Engine knows of whom it acts for.
type caller struct {
	Principal
	// agent makes the revisions and answers, whose arguments name none.
	agent  string
	permit *presented
	// once is a person's own name for the act that they send.
	once string
	// warn is given what the caller should know of a call that goes ahead.
	warn func(string)
	// byTool is true if a model reads what the caller is told.
	byTool bool
	// onBranch is true for a run that sees to the files itself.
	onBranch bool
	// tipDir is where such a run has checked out the tip for closing.
	tipDir string
	// heedsNotes is set by HeedingNotes.
	heedsNotes bool
}

// Principal returns whom the engine acts for.
func (e *Engine) Principal() Principal { return e.caller.Principal }

// Tenant is the principal's.
func (e *Engine) Tenant() string { return e.caller.Tenant }

// As returns the engine for another principal. It keeps nothing of this one's caller.
func (e *Engine) As(who Principal) *Engine {
	return &Engine{process: e.serving(who), caller: caller{Principal: who}}
}

// AsAgent returns the engine for one of the principal's agents.
func (e Engine) AsAgent(name string) *Engine {
	e.caller.agent = name
	return &e
}

// WithWarnings returns an engine that gives its warnings to warn. A job may call that after its call has ended.
func (e Engine) WithWarnings(warn func(string)) *Engine {
	e.caller.warn = warn
	return &e
}

// ByTool returns the engine for a model's call of a tool.
func (e Engine) ByTool() *Engine {
	e.caller.byTool = true
	return &e
}

// Word returns the one of two wordings that the caller can act on.
func (e *Engine) Word(forModel, forPerson string) string {
	if e.caller.byTool {
		return forModel
	}
	return forPerson
}

// Warn tells the caller of something that does not stop their call. With nobody listening it goes to standard error.
func (e *Engine) Warn(warning string) {
	if e.caller.warn == nil {
		fmt.Fprintln(os.Stderr, "Warning:", text.Line(warning))
		return
	}
	e.caller.warn(warning)
}

// asPerson returns the engine for a person's own acts, made through via: "on the command line", say.
// Only what an agent cannot reach by a tool may call it.
func (e Engine) asPerson(via string) *Engine {
	if e.caller.Name == "" {
		e.caller.Name = localUser()
	}
	e.caller.Name, e.caller.Actor = e.caller.Name+" ("+via+")", plan.ByPerson
	return &e
}

func localUser() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "the local user"
}

// Require refuses a principal whose role is below the one needed.
func (e *Engine) Require(needs Role) error {
	if who := e.Principal(); who.Role < needs {
		return plan.Refuse(plan.Forbidden, "", "You are signed in with the role %s, and this needs the role %s.",
			who.Role, needs).Advise(remedy.OtherToken{}).For(advice.Model)
	}
	return nil
}

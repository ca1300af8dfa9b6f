package llm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/sys/secret"
)

// Role is a job that a model does.
type Role string

// The roles, as the configuration names them.
const (
	Planning    Role = "planning"
	Review      Role = "review"
	Execution   Role = "execution"
	Aggregation Role = "aggregation"
)

// Roles returns every role, in the order they come to work.
func Roles() []Role { return []Role{Planning, Review, Execution, Aggregation} }

// Team is the model of each role. It is safe for concurrent use.
type Team struct {
	clients map[Role]*client
	meter   *Meter
	notify  func(string)
}

// NewTeam returns a team of the roles given. It opens no connection.
func NewTeam(roles map[Role]Settings) (*Team, error) {
	team := &Team{clients: map[Role]*client{}, meter: NewMeter(Budget{}), notify: func(string) {}}
	for role, settings := range roles {
		c, err := newClient(settings)
		if err != nil {
			return nil, fmt.Errorf("the %s model: %w", role, err)
		}
		team.clients[role] = c
	}
	return team, nil
}

// Metered returns the same team, with its calls counted and bounded by meter.
func (t Team) Metered(meter *Meter) *Team {
	t.meter = meter
	return &t
}

// Notifying returns the same team, telling notify of each retry.
func (t Team) Notifying(notify func(string)) *Team {
	t.notify = notify
	return &t
}

// Has reports whether the role has a model.
func (t *Team) Has(role Role) bool { return t.clients[role] != nil }

// Need returns an *Error for the first of the roles that has no usable model.
func (t *Team) Need(roles ...Role) error {
	for _, role := range roles {
		if !t.Has(role) {
			return &Error{text: fmt.Sprintf("no %s model is configured: set PLANSTEP_MODEL, or model under [models.default] or [models.%[1]s]", role)}
		}
		if err := t.clients[role].settings.NoKey; err != nil {
			return &Error{text: fmt.Sprintf("the %s model has no API key: %v", role, err)}
		}
	}
	return nil
}

// Error says why a model gave no reply. It never holds a key.
type Error struct {
	text string
	// Passing is true of a limit, an overload or a lost network, which may be worth waiting out.
	Passing bool
}

func (e *Error) Error() string { return e.text }

// Ask puts a request to the role's model. The error is an *Error, a
// *BudgetError, or the cause of the context's end.
func (t *Team) Ask(ctx context.Context, role Role, request Request) (Reply, error) {
	if err := t.Need(role); err != nil {
		return Reply{}, err
	}
	if ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	if err := t.meter.Admit(role); err != nil {
		return Reply{}, err
	}
	c := t.clients[role]
	who := fmt.Sprintf("the %s model %s at %s", role, c.settings.Model, c.endpoint.Host)
	reply, used, err := c.complete(ctx, request, func(cause string, wait time.Duration) {
		t.notify(secret.MaskKnown(fmt.Sprintf("%s: %s; trying again in %s", who, cause,
			wait.Round(100*time.Millisecond))))
	})
	t.meter.Add(role, used)
	switch {
	case err != nil && ctx.Err() != nil:
		return Reply{}, context.Cause(ctx)
	case err != nil:
		fault, known := errors.AsType[*failure](err)
		return Reply{}, &Error{secret.MaskKnown(fmt.Sprintf("%s: %v", who, err)), known && fault.transient}
	}
	reply.Text = secret.MaskKnown(reply.Text)
	for i := range reply.Calls {
		reply.Calls[i].Arguments = secret.MaskKnown(reply.Calls[i].Arguments)
	}
	return reply, nil
}

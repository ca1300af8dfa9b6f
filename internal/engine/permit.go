package engine

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Act is one thing that a person may do to a plan.
type Act struct {
	Operation string `json:"operation"`
	StepID    string `json:"step_id"`
	// Shown is the token of the hold or the question that they have before them.
	Shown string `json:"shown"`
}

// Permit lets one caller do an act once. Its token is signed with the plan's
// secret, so giving one writes nothing, and any process on the store can check it.
type Permit struct {
	Act
	// Token is an id, the time of expiry and a signature, with dots between.
	Token string `json:"token"`
}

// Permits gives an approver a permit for each act, good for life by the store's clock.
func (e *Engine) Permits(
	ctx context.Context, planID string, life time.Duration, acts []Act,
) (permits []Permit, err error) {
	if err := e.Require(Approver); err != nil {
		return nil, err
	}
	err = e.View(ctx, planID, func(p *plan.Plan, now time.Time) error {
		expiry := strconv.FormatInt(now.Add(life).Unix(), 10)
		for _, act := range acts {
			permits = append(permits, Permit{act, permitToken(p, e.Principal().Name, act, rand.Text(), expiry)})
		}
		return nil
	})
	return permits, err
}

func permitToken(p *plan.Plan, caller string, act Act, id, expiry string) string {
	return id + "." + expiry + "." + sign(p, string(text.JSON([]any{"permit", p.ID, caller, act, id, expiry})))
}

// presented is a permit that came with a call, and is not yet checked.
type presented struct {
	Permit
	caller string
}

// WithPermit returns an engine whose change to a plan needs that permit to be valid, and uses it up.
// Both happen in the change's own transaction, so a refused change leaves the permit unused.
func (e Engine) WithPermit(permit Permit) *Engine {
	e.caller.permit = &presented{permit, e.caller.Name}
	return &e
}

func (permit *presented) use(p *plan.Plan, call plan.Call) error {
	if permit == nil {
		return nil
	}
	id, rest, _ := strings.Cut(permit.Token, ".")
	expiry, _, _ := strings.Cut(rest, ".")
	expires, _ := strconv.ParseInt(expiry, 10, 64) // if it is no number, the signature is wrong too
	var fault string
	switch {
	case !hmac.Equal([]byte(permit.Token), []byte(permitToken(p, permit.caller, permit.Act, id, expiry))):
		fault = "is missing, or was not given for this"
	case call.Now.Unix() > expires:
		fault = "has expired"
	case !p.UsePermit(call, id):
		fault = "has already been used"
	default:
		return nil
	}
	return plan.Refuse(plan.Forbidden, "token", "This call changed nothing, because its one-use token %s. "+
		"Only a person can do this, in the plan's view.", fault)
}

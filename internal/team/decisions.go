package team

import (
	"context"
	"net/url"

	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/plan"
)

// Hold returns what a person is asked to decide, or nil if it is already approved.
func (c *Client) Hold(ctx context.Context, planID, stepID string) (hold *plan.Hold, err error) {
	err = c.get(ctx, planID, "hold", url.Values{"step": {stepID}}, &hold)
	return hold, err
}

// Decide leaves it to the server to say how the decision came.
func (c *Client) Decide(ctx context.Context, planID string, decision plan.Decision, _ string) (bool, error) {
	var decided desk.Decided
	err := c.post(ctx, planID, "decision", desk.Decision(decision), &decided)
	return decided.Applied, err
}

package desk

import (
	"context"

	"github.com/planstep/planstep/plan"
)

// HoldRequest asks what a person has to decide about a step, or with no step about the plan.
type HoldRequest struct {
	StepID string `json:"step"`
}

func (d Desk) hold(ctx context.Context, planID string, request HoldRequest) (*plan.Hold, error) {
	return d.Engine.Hold(ctx, planID, request.StepID)
}

// nextHold is what must be decided next for a step to start, which may be the whole plan. It is nil if nothing can be.
func (d Desk) nextHold(ctx context.Context, planID string, request HoldRequest) (*plan.Hold, error) {
	return d.Engine.HoldBefore(ctx, planID, request.StepID)
}

// Decision repeats the step id and the token of the plan.Hold that the person was shown.
type Decision struct {
	StepID  string `json:"step_id"`
	Token   string `json:"token"`
	Approve bool   `json:"approve"`
	Reason  string `json:"reason"`
}

// Decided is the reply to a Decision. Applied is false if the matter had already been approved.
type Decided struct {
	Applied bool `json:"applied"`
}

func (d Desk) decide(ctx context.Context, planID string, decision Decision) (Decided, error) {
	applied, err := d.Engine.Decide(ctx, planID, plan.Decision(decision), d.Via)
	return Decided{applied}, err
}

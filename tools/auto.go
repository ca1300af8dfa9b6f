package tools

import (
	"context"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// This file is where the tools turn to the model roles, when there are any.

func (c *call) planFromGoal(context.Context, validate.CreateArgs) ([]byte, error) {
	return nil, stepsRequired()
}

func (c *call) executeByModel(context.Context, validate.ExecuteArgs) ([]byte, error) {
	return nil, noModel("do the step yourself")
}

func (c *call) aggregateByModel(context.Context, validate.AggregateArgs) ([]byte, error) {
	return nil, noModel("write the answer yourself")
}

func noModel(instead string) error {
	return plan.Refuse(plan.ModelUnavailable, "auto", "No model is configured. Leave auto out and %s.", instead)
}

package app

import (
	"context"

	"github.com/planstep/planstep/plan"
)

type witnessKey struct{}

// WithRefusalWitness lets whoever calls a tool's handler see its refusal as a
// value, since an MCP result holds only the text.
func WithRefusalWitness(ctx context.Context, witness func(plan.Refusal)) context.Context {
	return context.WithValue(ctx, witnessKey{}, witness)
}

// Witness tells the call's witness, if it has one, why it was refused.
func Witness(ctx context.Context, refusal plan.Refusal) {
	if witness, ok := ctx.Value(witnessKey{}).(func(plan.Refusal)); ok {
		witness(refusal)
	}
}

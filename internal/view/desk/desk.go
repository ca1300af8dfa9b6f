// Package desk is what a person can read and decide in the inspector, whatever carries the calls.
// A carrier signs the caller in, puts their principal in the context, and hands each call to Do.
package desk

import (
	"context"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
)

// The operations that HTTP gives a route of their own. The routes of the others follow from their names.
const (
	ListPlans = "plans"
	ReadPlan  = "plan"
)

// Operations is all that a person can ask. Carriers serve each row without further code.
var Operations = []Operation{
	readsStore(ListPlans, Desk.list),
	readsPlan(ReadPlan, Desk.plan),
	readsPlan("hold", Desk.hold),
	readsPlan("next-hold", Desk.nextHold),
	readsPlan("review", Desk.review),
	readsPlan("changes", Desk.changes),
	readsPlan("patch", Desk.patch),
	writesPlan("decision", Desk.decide),
	writesPlan("note", Desk.Note),
	writesPlan("answer", Desk.Answer),
	writesPlan("edit", Desk.Edit),
	writesPlan("done", Desk.Done),
	writesPlan("comments", Desk.comment),
	writesPlan("prune", Desk.Prune),
}

// Desk serves people who come by one way.
type Desk struct {
	Engine *engine.Engine
	// Via is that way, as the history tells it: "in the inspector", say.
	Via string
	// NamesOnly is for a carrier that offers no patches.
	NamesOnly bool
}

// Call is one use of an operation.
type Call struct {
	Operation string
	// PlanID may be just the start of an id.
	PlanID string
	// Request is the operation's request as a JSON object.
	Request []byte
}

// Do returns the operation's reply, to be sent as JSON. FailureOf makes the reply to its error.
func (d Desk) Do(ctx context.Context, call Call) (any, error) {
	for _, operation := range Operations {
		if operation.Name == call.Operation {
			return operation.run(d, ctx, call)
		}
	}
	return nil, plan.Refuse(plan.InvalidArguments, "", "There is no operation %q.", call.Operation)
}

package desk

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// MostRequestBytes keeps what a person writes within the limit on any text of a plan.
const MostRequestBytes = validate.MaxTextBytes

// Operation is a typed function made callable by name.
type Operation struct {
	Name string
	// Writes is true if it can change a plan.
	Writes bool
	run    func(Desk, context.Context, Call) (any, error)
}

// planFunc is an operation on one plan. It is given the whole id of a plan that the caller may see.
type planFunc[Request, Reply any] = func(d Desk, ctx context.Context, planID string, request Request) (Reply, error)

func readsStore[Request, Reply any](name string, do func(Desk, context.Context, Request) (Reply, error)) Operation {
	return Operation{Name: name, run: func(d Desk, ctx context.Context, call Call) (any, error) {
		request, err := decode[Request](call.Request, false)
		if err != nil {
			return nil, err
		}
		return do(d, ctx, request)
	}}
}

func readsPlan[Request, Reply any](name string, do planFunc[Request, Reply]) Operation {
	return onPlan(name, false, do)
}

func writesPlan[Request, Reply any](name string, do planFunc[Request, Reply]) Operation {
	return onPlan(name, true, do)
}

func onPlan[Request, Reply any](name string, writes bool, do planFunc[Request, Reply]) Operation {
	return Operation{Name: name, Writes: writes, run: func(d Desk, ctx context.Context, call Call) (any, error) {
		request, err := decode[Request](call.Request, writes) // a misspelt "approve" must not deny
		if err != nil {
			return nil, err
		}
		id, err := d.Engine.Resolve(ctx, call.PlanID)
		if err != nil {
			return nil, err
		}
		return do(d, ctx, id, request)
	}}
}

// decode reads a request. If it is strict, it refuses members that the request does not have.
func decode[Request any](sent []byte, strict bool) (request Request, err error) {
	decoder := json.NewDecoder(bytes.NewReader(sent))
	if strict {
		decoder.DisallowUnknownFields()
	}
	if len(sent) <= MostRequestBytes {
		if err := decoder.Decode(&request); err == nil || plan.Problems(err) != nil {
			return request, err
		}
	}
	return request, plan.Refuse(plan.InvalidArguments, "",
		"Send a JSON object of at most %d KiB with %s.", MostRequestBytes>>10, members[Request]())
}

// members lists a request's JSON names, as in "a, b and c".
func members[Request any]() string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Request]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

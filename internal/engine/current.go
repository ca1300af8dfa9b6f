package engine

import (
	"context"
	"slices"

	"github.com/planstep/planstep/plan"
)

// This file finds the plan that a caller means when it names none. Outside a
// workspace there is no such plan, since unrelated chats share the store.

// OnlyOpenPlan is for a caller that will act on the plan, and so must not be
// given a guess. If the workspace has exactly one open plan, it returns that
// and then at most others more, as List orders them.
func (e *Engine) OnlyOpenPlan(ctx context.Context, others int) (headers []plan.Header, found bool, err error) {
	if e.Place.Workspace == "" {
		return nil, false, nil
	}
	if headers, err = e.List(ctx, Query{Limit: 1 + max(others, 1)}); err != nil {
		return nil, false, err
	}
	openHere := func(i int) bool {
		return i < len(headers) && headers[i].Workspace == e.Place.Workspace && !headers[i].State.Closed()
	}
	if !openHere(0) || openHere(1) {
		return nil, false, nil
	}
	return headers[:min(len(headers), 1+others)], true, nil
}

// OpenPlans is for a reminder. It returns the workspace's open plans, the one that changed last first.
func (e *Engine) OpenPlans(ctx context.Context) ([]Summary, error) {
	if e.Place.Workspace == "" {
		return nil, nil
	}
	open, _, err := e.Summaries(ctx, Query{Here: true, Open: true})
	slices.SortStableFunc(open, func(a, b Summary) int { return b.Updated.Compare(a.Updated) })
	return open, err
}

package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/planstep/planstep/plan"
)

const (
	// Another process may write the store, so a wait looks at it in short reads and holds nothing between them.
	lookEvery = 250 * time.Millisecond
	// mostWaiting leaves half of a stdio server's workers to other calls.
	mostWaiting = 50
)

// waiters are one tenant's calls that wait for a plan to change.
type waiters struct {
	count atomic.Int32
	// looking keeps many waiters from crowding the store's lock or its connections.
	looking sync.Mutex
}

func (e *Engine) ownWaiters() *waiters {
	own, _ := e.waiting.LoadOrStore(e.Principal().Tenant, &waiters{})
	return own.(*waiters)
}

// Await returns true once the plan has something for an agent: a step to take (the one named, if
// any), a message, its end, or a new need to replan. It returns false at the deadline, when ctx
// ends, when the server stops, and at once if too many of the tenant's calls are waiting.
func (e *Engine) Await(ctx context.Context, planID, agent, stepID string, deadline time.Time) bool {
	own := e.ownWaiters()
	defer own.count.Add(-1)
	if own.count.Add(1) > mostWaiting {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var before plan.Header
	return e.Watch(ctx, planID, agent, func(p *plan.Plan, call plan.Call) bool {
		stuck := p.State == plan.StateNeedsReplan && before.State != p.State
		news := before.ID != "" && (stuck || p.LastMessage > before.LastMessage)
		before = p.Header
		return news || !p.Idle(call, stepID)
	})
}

// Watch returns true once a plan, as an agent reads it, meets a condition or cannot be read.
// It returns false when ctx ends or the server stops.
func (e *Engine) Watch(ctx context.Context, planID, agent string, met func(*plan.Plan, plan.Call) bool) bool {
	own := e.ownWaiters()
	for !e.stopped.Load() && ctx.Err() == nil {
		done := false
		own.looking.Lock()
		err := e.ViewAs(ctx, planID, agent, func(p *plan.Plan, call plan.Call) error {
			done = met(p, call)
			return nil
		})
		own.looking.Unlock()
		if done || err != nil {
			return true
		}
		select {
		case <-ctx.Done():
		case <-time.After(lookEvery):
		}
	}
	return false
}

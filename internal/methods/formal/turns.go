package formal

import (
	"context"
	"sync"
)

// These bound the searches under way at once, and so their memory. No tenant can have them all.
const mostSearches, mostOfTenant = 3, 2

// turns has a tenant's searches wait among themselves first, so that its backlog is never ahead of another's search.
type turns struct {
	all chan struct{}
	// own has such a channel for each tenant that has searched.
	own sync.Map
}

func newTurns() *turns { return &turns{all: make(chan struct{}, mostSearches)} }

func (t *turns) wait(ctx context.Context, tenant string) (done func(), _ error) {
	stored, _ := t.own.LoadOrStore(tenant, make(chan struct{}, mostOfTenant))
	own := stored.(chan struct{})
	select {
	case own <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	select {
	case t.all <- struct{}{}:
		return func() { <-t.all; <-own }, nil
	case <-ctx.Done():
		<-own
		return nil, context.Cause(ctx)
	}
}

// Package queue gives work its turn to land, one at a time. It knows nothing of git or of plans.
package queue

import (
	"context"
	"slices"
	"sync"
)

// Queue is safe for concurrent use, and its zero value is empty.
type Queue struct {
	mu      sync.Mutex
	busy    bool
	waiting []*waiter
}

type waiter struct {
	priority int
	turn     chan struct{}
}

// Wait returns when it is the caller's turn, which lasts until done is called.
// The highest priority goes first, and among equals the one that has waited longest.
func (q *Queue) Wait(ctx context.Context, priority int) (done func(), err error) {
	own := &waiter{priority, make(chan struct{})}
	q.change(func() { q.waiting = append(q.waiting, own) })
	leave := func() {
		q.change(func() {
			if at := slices.Index(q.waiting, own); at >= 0 {
				q.waiting = slices.Delete(q.waiting, at, at+1)
			} else {
				q.busy = false
			}
		})
	}
	select {
	case <-own.turn:
		return sync.OnceFunc(leave), nil
	case <-ctx.Done():
		leave()
		return nil, context.Cause(ctx)
	}
}

// change applies an edit, and then gives the turn away if it is free.
func (q *Queue) change(edit func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	edit()
	if q.busy || len(q.waiting) == 0 {
		return
	}
	next := slices.MaxFunc(q.waiting, func(a, b *waiter) int { return a.priority - b.priority })
	q.busy, q.waiting = true, slices.DeleteFunc(q.waiting, func(w *waiter) bool { return w == next })
	close(next.turn)
}

package repo

import (
	"context"
	"sync"
	"time"
)

// sweepDelay is longer than the pause between two deletions that belong together.
const sweepDelay = 5 * time.Second

// laterSweep is a sweep that was put off.
type laterSweep struct {
	// mu is held while it runs, so that SweepIfDue waits for one that the timer has begun.
	mu    sync.Mutex
	due   bool
	timer *time.Timer
}

// SweepLater puts a Sweep off, for a caller that expects to release more. If none follows, it happens by itself.
func (s *Snapshots) SweepLater() {
	s.later.mu.Lock()
	defer s.later.mu.Unlock()
	if s.later.due = true; s.later.timer != nil {
		s.later.timer.Stop()
	}
	s.later.timer = time.AfterFunc(sweepDelay, func() {
		_ = s.SweepIfDue(context.Background()) // after a failure it is still due
	})
}

// SweepIfDue makes a sweep that was put off. A process calls it before it ends.
func (s *Snapshots) SweepIfDue(ctx context.Context) error {
	s.later.mu.Lock()
	defer s.later.mu.Unlock()
	if !s.later.due {
		return nil
	}
	s.later.timer.Stop()
	err := s.Sweep(ctx)
	s.later.due = err != nil
	return err
}

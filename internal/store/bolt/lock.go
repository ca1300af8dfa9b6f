package bolt

import (
	"context"
	"time"

	"github.com/gofrs/flock"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lock queues for the store on a side file. bbolt's own lock would be enough
// for safety, but it waits by sleeping 50 ms at a time.
func (s *Store) lock(ctx context.Context, write bool) (func(), error) {
	deadline := time.NewTimer(s.wait)
	defer deadline.Stop()
	select {
	case s.turn <- struct{}{}:
	case <-deadline.C:
		return nil, bolterrors.ErrTimeout
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	side := flock.New(s.path + ".lock")
	unlock := func() {
		_ = side.Unlock() // closing the file frees it in any case
		<-s.turn
	}
	locked, err := side.TryLock()
	if locked || err != nil && !write { // a store in a read-only folder can still be read
		return unlock, nil
	}
	if err != nil {
		unlock()
		return nil, err
	}

	var failure error
	returned := make(chan struct{})
	go func() { failure = side.Lock(); close(returned) }()
	select {
	case <-returned:
		if failure != nil {
			unlock()
			return nil, failure
		}
		return unlock, nil
	case <-deadline.C:
		err = bolterrors.ErrTimeout
	case <-ctx.Done():
		err = ctx.Err()
	}
	// The blocked call cannot be withdrawn. It keeps the turn, so that only one
	// thread is ever left waiting.
	go func() { <-returned; unlock() }()
	return nil, err
}

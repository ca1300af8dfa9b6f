package bolt

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Processes wait for the store on a side file, which readers share. bbolt's own lock waits by sleeping 50 ms at a time,
// and is on a file that Erase may replace.
//
// The system lets a new reader join others while a writer waits, which could go on for ever. So whoever waits
// holds a second file, the queue, and no reader goes in past that.
const (
	lockSuffix  = ".lock"
	queueSuffix = ".queue"
)

// mostReaders bounds a process's reads at one time. A write takes all their turns.
const mostReaders = 8

// beside names a side file. It follows a link, so that every way to the store leads to the same lock.
func (s *Store) beside(suffix string) string {
	if _, err := os.Readlink(s.path); err == nil {
		if target, err := filepath.EvalSymlinks(s.path); err == nil {
			return target + suffix
		}
	}
	return s.path + suffix
}

func (s *Store) lock(ctx context.Context, write bool) (func(), error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.wait, bolterrors.ErrTimeout)
	defer cancel()
	side := flock.New(s.beside(lockSuffix))
	turns, try, await := int64(mostReaders), side.TryLock, side.Lock
	if !write {
		turns, try, await = 1, func() (bool, error) { return s.tryToRead(side) }, side.RLock
	}
	if s.turns.Acquire(ctx, turns) != nil {
		return nil, context.Cause(ctx)
	}
	unlock := func() {
		_ = side.Unlock() // closing the file frees it in any case
		s.turns.Release(turns)
	}
	locked, err := try()
	if locked || err != nil && !write { // a store in a read-only folder can still be read
		return unlock, nil
	}
	if err == nil {
		returned := make(chan error, 1)
		go func() { returned <- s.inQueue(await) }()
		select {
		case err = <-returned:
		case <-ctx.Done():
			// The blocked call cannot be withdrawn. It keeps its turns, so that few threads are ever left waiting.
			go func() { <-returned; unlock() }() //nolint:errcheck // nobody waits for its error
			return nil, context.Cause(ctx)
		}
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// tryToRead shares the side file unless someone waits for it. There is no queue until someone first has to.
func (s *Store) tryToRead(side *flock.Flock) (bool, error) {
	queue := flock.New(s.beside(queueSuffix), flock.SetFlag(os.O_RDONLY))
	free, err := queue.TryRLock()
	if errors.Join(err, queue.Unlock()) == nil && !free {
		return false, nil
	}
	return side.TryRLock()
}

func (s *Store) inQueue(await func() error) error {
	queue := flock.New(s.beside(queueSuffix))
	_ = queue.Lock() // without it the wait is as safe, and only less fair
	defer queue.Close()
	return await()
}

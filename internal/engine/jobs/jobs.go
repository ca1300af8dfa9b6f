package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// keep is how long an outcome that nobody waited for stays to be collected.
	keep = 30 * time.Minute
	// maxWaiting is for each tenant. It leaves some of the stdio transport's 100
	// workers free for quick calls, even with a few groups full.
	maxWaiting = 24
)

// ErrRunning says that the job goes on.
var ErrRunning = errors.New("still running")

// Group is a set of jobs by key. The zero value is ready to use.
type Group[T any] struct {
	mu      sync.Mutex
	jobs    map[string]*Job[T]
	closed  bool
	running sync.WaitGroup
	// waiting has an *atomic.Int32 for each tenant that has waited.
	waiting sync.Map
}

// Job is one piece of work.
type Job[T any] struct {
	group *Group[T]
	// stop is a cancel that spares what is Finishing.
	stop    func()
	waiting atomic.Int32
	key     string
	cancel  context.CancelFunc
	done    chan struct{}
	value   T
	left    Stamp
	err     error
}

// Find returns the job with a key if it runs, or has ended and not been collected.
func (g *Group[T]) Find(key string) *Job[T] {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.jobs[key]
}

// Start is for work that no repeat collects; a call that can be repeated uses
// Do. It begins the work unless Find would return a job.
func (g *Group[T]) Start(ctx context.Context, key string, work func(context.Context) (T, error)) *Job[T] {
	job, _ := g.start(ctx, key, func(ctx context.Context) (T, Stamp, error) {
		value, err := work(ctx)
		return value, Stamp{}, err
	})
	return job
}

// start gives the work a context that has the values of ctx, and ends only with the job.
func (g *Group[T]) start(ctx context.Context, key string, work Work[T]) (_ *Job[T], began bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if job := g.jobs[key]; job != nil {
		return job, false
	}
	// The job outlives its call, so that call's cancellation is not for the jobs that this one waits on.
	ctx, cancel := context.WithCancel(WithCancellation(context.WithoutCancel(ctx), nil))
	ctx, stop := stoppable(ctx)
	job := &Job[T]{group: g, key: key, cancel: cancel, stop: stop, done: make(chan struct{})}
	if g.closed {
		cancel()
		job.err = context.Canceled
		close(job.done)
		return job, true
	}
	if g.jobs == nil {
		g.jobs = map[string]*Job[T]{}
	}
	g.jobs[key] = job
	g.running.Go(func() {
		defer close(job.done)
		defer cancel()
		defer func() {
			if fault := recover(); fault != nil {
				job.err = fmt.Errorf("internal fault: %v", fault)
			}
			time.AfterFunc(keep, func() { g.forget(key, job) })
		}()
		job.value, job.left, job.err = work(ctx)
		if job.err != nil && wasStopped(ctx) {
			job.left = Expired() // a repeat begins the work again
		}
	})
	return job, true
}

// Wait collects the job's outcome. It returns ErrRunning if patience or ctx
// ends first. Patience is cut to a second while too many of the tenant's calls wait.
func (j *Job[T]) Wait(ctx context.Context, tenant string, patience time.Duration) (T, error) {
	return j.wait(ctx, tenant, patience, nil)
}

func (j *Job[T]) wait(
	ctx context.Context, tenant string, patience time.Duration, cancelled <-chan struct{},
) (T, error) {
	j.waiting.Add(1)
	defer j.waiting.Add(-1)
	counter, _ := j.group.waiting.LoadOrStore(tenant, &atomic.Int32{})
	tenantWaiting := counter.(*atomic.Int32)
	defer tenantWaiting.Add(-1)
	if tenantWaiting.Add(1) > maxWaiting {
		patience = min(patience, time.Second)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-j.done:
		if !isClosed(cancelled) {
			j.group.forget(j.key, j)
			return j.value, j.err
		}
	case <-ctx.Done():
	case <-cancelled:
	}
	var none T
	return none, ErrRunning
}

// Cancel asks the work to stop.
func (j *Job[T]) Cancel() { j.cancel() }

func (g *Group[T]) forget(key string, job *Job[T]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.jobs[key] == job {
		delete(g.jobs, key)
	}
}

// Close cancels every job and waits for them to end.
func (g *Group[T]) Close() {
	g.mu.Lock()
	g.closed = true
	for _, job := range g.jobs {
		job.cancel()
	}
	g.mu.Unlock()
	g.running.Wait()
}

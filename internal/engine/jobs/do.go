// Package jobs runs slow work in the background, where a repeated call can
// join it. Hosts give up on a call after a minute; checks and models take longer.
//
// A call starts a job and waits for a while. If the job is slower, the caller
// is told to repeat the call. The job goes on and commits its own result, and
// its outcome is kept until a repeat collects it.
//
// Meanwhile the plan may change. An outcome is out of date when the step or
// plan that it is about no longer stands as the job left it (see Stamp). A
// repeat that finds such an outcome drops it, and is handled as a new call.
//
// A call that its host cancels stops waiting and collects nothing. Its job goes
// on, since hosts also cancel when they time out, unless it is Stoppable.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// Work is the slow part of a call. With its outcome, which may be an error, it
// returns the stamp of what that outcome is about.
type Work[T any] func(context.Context) (T, Stamp, error)

// Call is a call that may be slow.
type Call[T any] struct {
	// Key is the same for a call and its repeats.
	Key string
	// Patience bounds the call's waiting, counted from the start of Do.
	Patience time.Duration
	// Begin is the quick part of the call. It runs only when there is no job to join.
	Begin func() (Task[T], error)
	// Stoppable ends the work's context when the last call that waits for it is cancelled.
	Stoppable bool
}

// Task is what Begin found to do.
type Task[T any] struct {
	// Work is nil if nothing slow is needed. The call then returns Answer, and Begin's error.
	Work   Work[T]
	Answer T
	// Key, if set, replaces the call's, for a call that learns in Begin what it is about.
	Key string
}

// Always is the Begin of a call that has no quick part.
func Always[T any](work func(context.Context) (T, Stamp, error)) func() (Task[T], error) {
	return func() (Task[T], error) { return Task[T]{Work: work}, nil }
}

// Do joins the call's job or begins one, and returns its outcome. It returns
// ErrRunning if the call's patience or ctx ends first, or it is cancelled.
func (g *Group[T]) Do(ctx context.Context, plans Plans, call Call[T]) (T, error) {
	deadline, cancelled := time.Now().Add(call.Patience), cancellationOf(ctx)
	for {
		job, began := g.Find(call.Key), false
		if job == nil {
			task, err := call.Begin()
			if err != nil || task.Work == nil {
				return task.Answer, err
			}
			if call.Stoppable && isClosed(cancelled) {
				return task.Answer, ErrRunning
			}
			job, began = g.start(ctx, cmp.Or(task.Key, call.Key), task.Work)
		}
		late := isClosed(job.done)
		outcome, err := job.wait(ctx, plans.Tenant(), time.Until(deadline), cancelled)
		if call.Stoppable && isClosed(cancelled) && job.waiting.Load() == 0 {
			job.stop()
		}
		// The call that began a job has waited throughout, so its outcome is fresh.
		if began || errors.Is(err, ErrRunning) || !job.left.outOfDate(ctx, plans, late) {
			return outcome, err
		}
	}
}

package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/planstep/planstep/plan"
)

const (
	// lookEvery is how soon a run sees what other processes have done to its plan.
	lookEvery     = 500 * time.Millisecond
	storePatience = 30 * time.Second
)

// session is the state of one Run. Only the goroutine that called Run touches it: work that takes time is a task,
// which posts what came of it as an event.
type session struct {
	*Scheduler
	planID string
	events chan func()
	// tasks are under way, in the order in which they entered their phases.
	tasks []*plan.RunTask
	// stop is why nothing more is started. Tasks under way may finish, since their work is paid for.
	stop error
	// moved is set when the session itself has changed the plan, so that it must look again before it ends.
	moved bool
	// waitedAt is the length of the plan's history when the run last said whom it waits for.
	waitedAt int
	// restedAt is how many steps were done when the site last looked for what a person must decide.
	restedAt int

	// inherited are steps in progress that nobody works on, and that are to be handed out again.
	inherited []string
	order     order
	// blocked are the steps that have been blocked since one was last completed.
	blocked []string

	triggers []Trigger
	replans  int
	// overLimit is set once MaxReplans has kept the replanner from being asked.
	overLimit bool
	// starved has the epoch in which each step was last found to lack a value for its call.
	starved map[string]int

	pause    *plan.Pause
	endPause func()
	backoff  backoff

	closing closing
	record  record
	// These say since when the store could not be read, or written.
	unreadSince, unwrittenSince time.Time
}

// standing is what the scheduler needs of a plan to choose its next move.
type standing struct {
	plan.Header
	overview plan.Overview
	// leftAside are the unfinished steps, if their file has put every one of them aside.
	leftAside []string
	// unread refuses closing for a note that no host has read. Models are shown every note in every prompt.
	unread plan.Refusal
}

func (r *session) run(ctx context.Context) (string, error) {
	closed, err := r.vet(ctx)
	if err != nil {
		return "", err
	} else if closed {
		r.tidyAfterKill(ctx)
		return r.answerClosed(ctx)
	}
	if err := r.claim(ctx); err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.record.lost = cancel
	defer r.release(context.WithoutCancel(ctx))

	if r.Site != nil {
		r.spawn(ctx, "", plan.PhasePreparing, func(*plan.RunTask) func() error {
			err := r.Site.Open(ctx, r.planID)
			return func() error { return err }
		})
		for len(r.tasks) > 0 {
			r.look(ctx)
			r.await(ctx)
		}
	}
	if r.stop != nil {
		return "", r.stop
	}
	if err := r.pickUp(ctx); err != nil {
		return "", err
	}
	return r.loop(ctx)
}

// loop works out the plan's standing afresh, makes what moves it can, and waits for something to happen.
func (r *session) loop(ctx context.Context) (string, error) {
	for {
		now, known := r.look(ctx)
		if known && r.stop == nil && r.pause == nil && r.closing.answer == "" {
			r.halt(r.advance(ctx, now))
		}
		if len(r.tasks) == 0 && r.pause == nil {
			if r.closing.answer == "" && !r.moved {
				r.rest(ctx, now)
			}
			switch {
			case r.closing.answer != "":
				return r.closing.answer, nil
			case r.stop != nil:
				return "", r.stop
			case !known:
			case r.moved:
				r.moved = false
				continue
			case !r.Wait || !now.needsPerson() || r.spinning():
				if err := r.unfinished(ctx); err != nil {
					return "", err
				}
			default:
				r.waitForPerson(ctx, now)
			}
		}
		r.await(ctx)
	}
}

// rest is for a run that has nothing to do short of closing. A fault in it changes no outcome.
func (r *session) rest(ctx context.Context, now standing) {
	if r.Site == nil || ctx.Err() != nil || r.restedAt == now.Done || r.closing.refusal != nil {
		return
	}
	r.restedAt = now.Done
	if err := r.Site.Rest(ctx); err != nil {
		r.Progress.Tell("warning: the protected files were not compared: %v", err)
	}
}

// advance starts whatever can start.
func (r *session) advance(ctx context.Context, now standing) error {
	if r.spinning() && now.State != plan.StateReadyToAggregate {
		return nil
	}
	if err := r.startReplanner(ctx); err != nil || r.mustRest() {
		return err
	}
	if err := r.startSteps(ctx, now); err != nil || len(r.tasks) > 0 {
		return err
	}
	return r.startClosing(ctx, now)
}

// look reads the plan's standing, and takes in what others have done to it.
func (r *session) look(ctx context.Context) (now standing, known bool) {
	err := r.Engine.View(ctx, r.planID, func(p *plan.Plan, at time.Time) error {
		if !r.record.stands(p) {
			return nil
		}
		now = standing{Header: p.Header, overview: p.Overview(at), leftAside: leftAside(p)}
		if r.By.Host != "" {
			now.unread = p.RefuseUnreadNotes()
		}
		r.order.update(p)
		r.noteStarved(p)
		r.triggers = slices.DeleteFunc(r.triggers, func(t Trigger) bool { return !t.stands(p) })
		return nil
	})
	r.halt(cmp.Or(context.Cause(ctx), lasting(&r.unreadSince, err)))
	if err != nil {
		return now, false
	}
	if r.record.header = now.Header; now.State.Closed() {
		r.endPause()
	}
	return now, true
}

// lasting passes over a store that is briefly out of reach, as a database is while it restarts.
// since keeps when such faults began.
func lasting(since *time.Time, err error) error {
	if !plan.Problems(err).Has(plan.StoreUnavailable) {
		*since = time.Time{}
		return err
	}
	if *since = cmp.Or(*since, time.Now()); time.Since(*since) < storePatience {
		return nil
	}
	return err
}

// await publishes the run's state, and returns after the next event, or when it is time to look again.
func (r *session) await(ctx context.Context) {
	if tried, err := r.publish(ctx); tried {
		r.halt(lasting(&r.unwrittenSince, err))
	}
	interrupted := ctx.Done()
	if r.stop != nil {
		interrupted = nil // tasks end by themselves, and each must be heard
	}
	select {
	case event := <-r.events:
		event()
	case <-interrupted:
	case <-time.After(lookEvery):
	}
}

// halt keeps the first reason to stop. It does nothing with nil.
func (r *session) halt(why error) {
	if why != nil {
		r.stop = cmp.Or(r.stop, why)
		r.endPause()
	}
}

// spawn does work as a task that has a worker. The function that work returns takes its outcome into the session.
func (r *session) spawn(
	ctx context.Context, stepID string, phase plan.Phase, work func(*plan.RunTask) func() error,
) *plan.RunTask {
	task := &plan.RunTask{StepID: stepID, Worker: r.freeWorker(), Phase: phase, Since: time.Now()}
	r.tasks = append(r.tasks, task)
	go func() {
		settle := work(task)
		r.events <- func() {
			r.forget(task)
			err := settle()
			if outage := outageIn(err); outage != nil {
				r.beginPause(ctx, outage)
			} else if r.halt(err); err == nil && r.pause == nil {
				r.backoff = backoff{}
			}
		}
	}()
	return task
}

func (r *session) forget(task *plan.RunTask) {
	r.tasks = slices.DeleteFunc(r.tasks, func(t *plan.RunTask) bool { return t == task })
}

// enter is called by a task's own goroutine.
func (r *session) enter(task *plan.RunTask, phase plan.Phase) {
	r.events <- func() {
		r.forget(task)
		r.tasks, task.Phase, task.Since = append(r.tasks, task), phase, time.Now()
		if !phase.NeedsWorker() {
			task.Worker = 0
		}
	}
}

// freeWorker returns the lowest number that is not in use, or 0 if every worker is busy.
func (r *session) freeWorker() int {
	for number := 1; number <= max(r.Parallel, 1); number++ {
		if !slices.ContainsFunc(r.tasks, func(t *plan.RunTask) bool { return t.Worker == number }) {
			return number
		}
	}
	return 0
}

func (s standing) needsPerson() bool {
	return s.overview.PlanHeld || len(s.overview.Held)+len(s.overview.Asking) > 0
}

// waitForPerson says what the run waits for, once for each state of the plan. The budget may end the wait.
func (r *session) waitForPerson(ctx context.Context, now standing) {
	if r.Meter.Spent() != nil {
		r.halt(r.unfinished(ctx))
		return
	}
	if r.waitedAt == now.Events {
		return
	}
	r.waitedAt = now.Events
	if stop, ok := errors.AsType[*Unfinished](r.unfinished(ctx)); ok {
		for _, cause := range stop.Causes {
			r.Progress.Tell("waiting: %s", cause)
		}
	}
}

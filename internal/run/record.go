package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/gofrs/flock"

	"github.com/planstep/planstep/plan"
)

const (
	// A run's state is stored at most every writeEvery, and at least every beatEvery.
	writeEvery = 400 * time.Millisecond
	beatEvery  = plan.RunSilence / 6
	// handOverTime is how long a run that has been taken over gets to end its hosts and save their work.
	handOverTime = time.Minute
)

var (
	// ErrRunning refuses a second run of a plan.
	ErrRunning = errors.New("another run is working on it")
	// ErrTakenOver ends a run whose plan another run has taken.
	ErrTakenOver = errors.New("another run has taken the plan over")
)

// record is a session's plan.Run, by which the plan is this run's alone and others see how it stands.
type record struct {
	plan.Run
	header plan.Header
	// before is what earlier runs spent.
	before plan.Spending
	lock   *flock.Flock
	// lost ends all that the run has under way.
	lost context.CancelCauseFunc

	stored   plan.Run
	storedAt time.Time
}

// claim makes the plan this run's, unless another lives.
func (r *session) claim(ctx context.Context) (err error) {
	own := &r.record
	own.ID, own.PID, own.RunBy = rand.Text(), os.Getpid(), r.By
	own.Machine, _ = os.Hostname() // without one, runs are told apart by their signs of life
	own.Lock = filepath.Join(cmp.Or(r.Folder, os.TempDir()), "run-"+own.ID+".lock")
	own.lock = flock.New(own.Lock)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(own.Lock), 0o700), own.lock.Lock()); err != nil {
		return err
	}
	var last plan.Run
	var taken bool
	err = r.Engine.KeepRun(ctx, r.planID, func(p *plan.Plan, call plan.Call) error {
		last = p.Run()
		if taken = !r.TakeOver && own.seesAlive(last, call.Now); !taken {
			own.Began, own.before = call.Now, last.Spent
			r.keepRun(p, call, own.Run)
		}
		return nil
	})
	if taken {
		err = fmt.Errorf("%w: process %d on %s, since %s. To end that one and go on here, add --take-over",
			ErrRunning, last.PID, last.Machine, Clock(last.Began))
	} else if err == nil && last.Machine == own.Machine && last.Lock != "" {
		err = r.outlive(ctx, last)
	}
	if err != nil {
		own.unlock()
		return err
	}
	r.Meter.storeBy(func() { r.storeSpending(context.WithoutCancel(ctx)) })
	return nil
}

// keepRun reads the meter inside the transaction, so that no count replaces a newer one.
func (r *session) keepRun(p *plan.Plan, call plan.Call, state plan.Run) {
	state.Spent = r.record.before.Plus(r.Meter.Spending())
	p.KeepRun(call, state)
}

// storeSpending is called by the goroutine that is about to start a host. After a fault, publish tries again.
func (r *session) storeSpending(ctx context.Context) {
	_ = r.Engine.KeepRun(ctx, r.planID, func(p *plan.Plan, call plan.Call) error {
		if stored := p.Run(); stored.ID == r.record.ID {
			r.keepRun(p, call, stored)
		}
		return nil
	})
}

// seesAlive is exact for a run on this machine, where a lock goes with its process.
func (own *record) seesAlive(other plan.Run, now time.Time) bool {
	if other.Machine == own.Machine && other.Machine != "" {
		return other.Ended.IsZero() && isLocked(other.Lock)
	}
	return other.Live(now)
}

func isLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// outlive waits for the last run on this machine to notice that it has been replaced, and to end.
func (r *session) outlive(ctx context.Context, last plan.Run) error {
	for began := time.Now(); isLocked(last.Lock); {
		if time.Since(began) > handOverTime {
			return fmt.Errorf("the run in process %d was told to end, and has not: end it, and try again", last.PID)
		}
		if err := sleepUntil(ctx, time.Now().Add(lookEvery/5)); err != nil {
			return err
		}
	}
	if filepath.Dir(last.Lock) == filepath.Dir(r.record.Lock) {
		_ = os.Remove(last.Lock) // only a run that was killed leaves it
	}
	return nil
}

func (own *record) unlock() {
	_ = own.lock.Close()
	_ = os.Remove(own.Lock) // a file that nobody holds means nothing
}

// stands reports whether the plan is still this run's, and ends the run if it is not.
func (own *record) stands(p *plan.Plan) bool {
	if p.Run().ID != own.ID {
		own.lost(ErrTakenOver)
		return false
	}
	return true
}

// publish shows the run's state, and stores it if that is due.
func (r *session) publish(ctx context.Context) (tried bool, _ error) {
	own := &r.record
	own.Tasks, own.Pause, own.Spent = nil, r.pause, own.before.Plus(r.Meter.Spending())
	for _, task := range r.tasks {
		own.Tasks = append(own.Tasks, *task)
	}
	if r.Show != nil {
		r.Show(own.Run, own.header)
	}
	since := time.Since(own.storedAt)
	due := since >= min(beatEvery, r.Engine.Lease/3) || since >= writeEvery && !reflect.DeepEqual(own.Run, own.stored)
	if !due && own.Ended.IsZero() {
		return false, nil
	}
	own.stored, own.storedAt = own.Run, time.Now()
	return true, r.Engine.KeepRun(context.WithoutCancel(ctx), r.planID, func(p *plan.Plan, call plan.Call) error {
		if own.stands(p) {
			r.keepRun(p, call, own.Run)
		}
		return nil
	})
}

// release ends the run. A fault in tidying up is told, and changes no outcome.
func (r *session) release(ctx context.Context) {
	defer r.record.unlock()
	if r.Site != nil {
		if err := r.Site.Close(ctx); err != nil {
			r.Progress.Tell("warning: %v", err)
		}
	}
	r.record.Ended = time.Now().UTC()
	if _, err := r.publish(ctx); err != nil && r.stop == nil {
		r.Progress.Tell("warning: the end of the run was not recorded: %v", err)
	}
}

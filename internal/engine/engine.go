// Package engine loads a plan, applies an operation and commits the result. It
// is the only writer of plans, so every route obeys the same rules.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/notify"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// Config is what the operator decides.
type Config struct {
	Place workspace.Place
	// MaxSteps and MaxTotalSteps are those of plan.Rules.
	MaxSteps, MaxTotalSteps int
	MaxAttempts             int
	Lease                   time.Duration
	Checks                  gate.Catalog
	// MaxParallelChecks bounds the commands that run at once. Zero is no bound.
	MaxParallelChecks int
	// Patience is how long a report waits for its checks.
	Patience time.Duration
	// SnapshotDir keeps the snapshots. Without it every change to files is unknown.
	SnapshotDir string
	// OwnPaths are planstep's own files, which no snapshot takes for a plan's work.
	OwnPaths []string
	// Notifier is told when a plan comes to need a person. It may be nil.
	Notifier *notify.Notifier
	// RunDir has a folder of worktrees for each plan that is being run on a branch.
	RunDir string
	// Local is the person at this machine, and their agents.
	Local Principal
}

// Engine acts for one caller; As gives one for another. It is safe for concurrent use.
// Its errors are a plan.Refusal, or the context's error for work that was cancelled.
type Engine struct {
	*process
	caller caller
}

// process is what the engines of many callers share.
type process struct {
	Config
	// owner and guests are the two that there are; see tenant.go.
	owner, guests *process
	// Files returns what reads and marks linked files for a caller. Without it the marks stay due.
	Files func(*Engine) Files
	// Reviewer starts those that checks name. Without it no such check can be run.
	Reviewer  Reviewer
	store     store.Store
	snapshots *repo.Snapshots
	checking  jobs.Group[Turn]
	baselines jobs.Group[struct{}]
	closing   jobs.Group[closed]
	// closers has the latest *closer of each plan whose required checks run, by the job's key.
	closers    sync.Map
	checkSlots chan struct{}
	// waiting has the *waiters of each tenant that has waited.
	waiting sync.Map
	stopped atomic.Bool
}

// New returns an engine that owns s, and acts for config.Local.
func New(s store.Store, config Config) *Engine {
	return &Engine{process: newProcesses(s, config), caller: caller{Principal: config.Local}}
}

// Close ends the checks that still run, leaving their steps as they were, and closes the store.
func (e *Engine) Close() error {
	e.StopChecks()
	defer e.Notifier.Close()
	return errors.Join(e.snapshots.SweepIfDue(context.Background()), e.store.Close())
}

// StopChecks ends running checks, so that calls that wait, for them or for a step, return.
func (e *Engine) StopChecks() {
	for _, p := range []*process{e.owner, e.guests} {
		p.stopped.Store(true)
		p.checking.Close()
		p.baselines.Close()
		p.closing.Close()
	}
}

// Ping reports whether the store can be read. It is no tenant's work, so it waits behind none.
func (e *Engine) Ping(ctx context.Context) error {
	return storeFault(e.store.View(context.WithoutCancel(ctx), func(tx store.Tx) error {
		_, err := tx.Now()
		return err
	}))
}

// View reads a plan at one moment, by the store's clock. The plan's texts are
// loaded as fn asks for them, so it must not be kept.
func (e *Engine) View(ctx context.Context, id string, fn func(p *plan.Plan, now time.Time) error) error {
	return e.ViewAs(ctx, id, "", func(p *plan.Plan, call plan.Call) error { return fn(p, call.Now) })
}

// ViewAs is View for what depends on which agent reads.
func (e *Engine) ViewAs(ctx context.Context, planID, agent string, fn func(*plan.Plan, plan.Call) error) error {
	return e.read(ctx, func(t *txn) error {
		p, call, err := t.open(planID, agent)
		if err != nil {
			return err
		}
		return fn(p, call)
	})
}

// ViewWhole is View for an fn that reads much of a plan. It runs after the transaction, so that no writer waits for it.
func (e *Engine) ViewWhole(ctx context.Context, id string, fn func(p *plan.Plan, now time.Time) error) error {
	var ended *txn
	var p *plan.Plan
	var now time.Time
	err := e.read(ctx, func(t *txn) (err error) {
		ended = t
		if _, err = t.loadOwn(id); err != nil {
			return err
		}
		if p, err = t.LoadWhole(id); err == nil {
			now, err = t.Now()
		}
		return err
	})
	if err != nil {
		return err
	}
	err = fn(p, now)
	return cmp.Or(storeFault(ended.Failure()), err)
}

// change applies fn to a plan, and commits unless it fails.
func (e *Engine) change(ctx context.Context, id, agent string, fn func(*plan.Plan, plan.Call) error) error {
	return e.write(ctx, Executor, func(t *txn) error { return t.change(id, agent, fn) })
}

func (e *Engine) read(ctx context.Context, fn func(*txn) error) error {
	if err := e.Require(Viewer); err != nil {
		return err
	}
	return e.transact(ctx, e.store.View, fn)
}

func (e *Engine) write(ctx context.Context, needs Role, fn func(*txn) error) error {
	if err := e.Require(needs); err != nil {
		return err
	}
	var committed *txn
	err := e.transact(ctx, e.store.Update, func(t *txn) error {
		committed = t
		return fn(t)
	})
	if err != nil {
		return err
	}
	for _, event := range committed.toSend {
		e.Notifier.Send(event)
	}
	for _, of := range committed.toMark {
		e.files().Mark(ctx, of)
	}
	return nil
}

func (e *Engine) transact(ctx context.Context, run func(context.Context, func(store.Tx) error) error, fn func(*txn) error) error {
	who := e.Principal()
	// Hosts cancel calls that they still expect to take effect, such as those
	// just before they close stdin. The store has deadlines of its own.
	err := run(store.ForTenant(context.WithoutCancel(ctx), who.Tenant), func(tx store.Tx) error {
		t := &txn{Tx: layout.Tx{Tx: tx}, engine: e, who: who}
		err := fn(t)
		if t.Failure() != nil {
			return t.Failure() // fn worked from texts that were not read
		}
		return err
	})
	return storeFault(err)
}

// storeFault makes a refusal of an error from the store, and leaves any other as it is.
func storeFault(err error) error {
	if err == nil || plan.Problems(err) != nil || errors.Is(err, context.Canceled) {
		return worded(err)
	}
	return worded(plan.Refuse(plan.StoreUnavailable, "", "").Advise(remedy.MendStore{Fault: err.Error()}))
}

func (e *Engine) newHeader(who Principal) plan.Header {
	return plan.Header{
		ID: newID(), Tenant: who.Tenant, Workspace: e.Place.Workspace, Dir: e.Place.Dir,
		Secret: rand.Text(),
	}
}

// newID is short, because a model writes it in every call, and starts with a
// letter, so that no host takes it for a number.
func newID() string {
	for {
		if id := strings.ToLower(rand.Text()[:10]); id[0] >= 'a' {
			return id
		}
	}
}

// worded gives a refusal that leaves the engine the words for a model. Those who serve a person word it again.
func worded(err error) error {
	if refusal := plan.Problems(err); refusal != nil && errors.Unwrap(err) == nil {
		return refusal.For(advice.Model)
	}
	return err
}

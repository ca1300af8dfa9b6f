// Package host is the worker that has a host do the work of `planstep run`. It starts the host afresh for each piece
// of work, and serves it planstep's tools from the run's own process, held to that piece.
package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/plan"
)

// Options say how the host is run.
type Options struct {
	// Args are the user's own, which follow planstep's.
	Args []string
	// Timeout bounds one start of the host.
	Timeout time.Duration
	// Access is what it may do in a step. Unless that is left to its own settings, it may only read in other roles.
	Access launch.Access
	// Revisions is how many of its starts may revise the plan.
	Revisions int
	// PlanReviewer, if set, reviews a plan that the host has written.
	PlanReviewer string
	// Reviewers, if set, are those of the same run.
	Reviewers *Reviewers
	Meter     *run.Meter
	Progress  run.Progress
}

// Worker works in the plan's folder, unless In names another. It is safe for concurrent use.
type Worker struct {
	*hired
	app *app.App
	dir string
}

// hired is what is the same in every folder.
type hired struct {
	Options
	host *launch.Host
	// revisions counts down from Revisions.
	revisions atomic.Int64
	// hasWorked is set once the host has shown that it can start and is signed in.
	hasWorked *atomic.Bool
	// hasReviewed is nil but for a reviewer, and is set by its first verdict.
	hasReviewed *atomic.Bool
	// written is the plan that the host has stored, so that an outage in its review brings no second one.
	written string
}

// New starts nothing.
func New(a *app.App, host *launch.Host, options Options) *Worker {
	w := &Worker{hired: &hired{Options: options, host: host, hasWorked: options.Reviewers.hasWorked(host.Name)}, app: a}
	w.revisions.Store(int64(options.Revisions))
	return w
}

// In returns the worker for another folder.
func (w *Worker) In(dir string) *Worker { return &Worker{w.hired, w.app, dir} }

// AtTip returns the worker for a checkout of the plan's branch, by which its tools then judge the steps' work.
func (w *Worker) AtTip(dir string) *Worker {
	return &Worker{w.hired, w.app.Through(w.app.Engine.ClosingOn(dir)), dir}
}

// Vet refuses nothing: the tools that a step names are the host's own.
func (w *Worker) Vet(plan.Spec, string) plan.Refusal { return nil }

// folder is where the host starts: the worker's own, or where the plan's checks run, or else the working folder.
func (w *Worker) folder(ctx context.Context, planID string) (string, error) {
	place, err := w.app.Engine.PlaceOf(ctx, planID)
	if err != nil {
		return "", err
	}
	working, _ := os.Getwd() // if it is gone, Stat says so
	dir := cmp.Or(w.dir, place.Dir, working)
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("%s cannot be started in the plan's folder: %w", w.host.Title, err)
	}
	return dir, nil
}

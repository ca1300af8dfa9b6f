package run

import (
	"context"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Policy says when the replanner is asked.
type Policy string

// The policies.
const (
	Never     Policy = "never"
	OnFailure Policy = "on_failure"
	EveryStep Policy = "every_step"
)

// Options say how a plan is run.
type Options struct {
	// Parallel bounds the workers that are busy at once.
	Parallel   int
	Replan     Policy
	FinalCheck bool
	// MaxReplans bounds the revisions that the replanner makes. Asking it
	// without a change coming of it does not count.
	MaxReplans int
	// Retry names blocked steps to try again.
	Retry []string
	// TakeOver ends another run of the plan, and takes the steps that other agents hold.
	TakeOver bool
	// Wait keeps the run going while a person is needed.
	Wait bool
	// By is kept with the plan, so that the way to go on stays known.
	By plan.RunBy
	// SpinLimit, if set, is how many steps may be blocked in a row before no more are started.
	SpinLimit int
}

// DefaultOptions are those of `planstep run` with no flags.
func DefaultOptions() Options { return Options{Parallel: 4, Replan: OnFailure, MaxReplans: 5} }

// Scheduler runs plans. Only Engine and Worker must be set.
type Scheduler struct {
	Options
	Engine *engine.Engine
	Worker Worker
	// Site is where the work is kept, if not in the plan's folder.
	Site Site
	// Meter holds the run to its budget.
	Meter *Meter
	// Folder is where a run keeps the file that shows it to be alive.
	Folder   string
	Progress Progress
	// Show is given the run's state, and the plan's header, whenever either changes.
	Show func(plan.Run, plan.Header)
	// Paused is told when an outage begins.
	Paused func(planID, why string)
}

// Site is a place apart from the plan's folder, in which a Worker keeps the work of one run.
type Site interface {
	// Open is called once the plan is this run's alone, and before any step is taken.
	Open(ctx context.Context, planID string) error
	// Recover is the part of Open that mends what a crash has left.
	Recover(ctx context.Context, planID string) error
	// Gather puts all the work in one folder, and returns the engine that closes the plan on it.
	// It refuses with check_failed if some of the work does not pass there.
	Gather(ctx context.Context) (*engine.Engine, error)
	// Rest is called when the run ends or waits short of closing, to find what closing would ask a person.
	Rest(ctx context.Context) error
	// Close is called when nothing is under way any more, also after Open has failed.
	Close(ctx context.Context) error
}

// Plan has the worker store a plan for a draft, and returns its id.
func (s *Scheduler) Plan(ctx context.Context, draft plan.Draft) (planID string, err error) {
	args, err := validate.CreatePlan(text.JSON(draft))
	if err != nil {
		return "", err
	}
	for wait := (backoff{}); err == nil; {
		s.Progress.Tell("planning")
		planID, err = s.Worker.Plan(ctx, args.Draft)
		outage := outageIn(err)
		if outage == nil {
			break
		}
		s.announce("", outage)
		wait, err = s.outlast(ctx, outage, wait, func(plan.Pause) {})
	}
	return planID, err
}

// Run carries a plan on from wherever it stands and returns its answer. If it
// cannot be finished, the error is an *Unfinished. Whatever the error, the
// plan can be run again, unless it has closed as partial: the answer then comes with the error.
func (s *Scheduler) Run(ctx context.Context, planID string) (string, error) {
	r := s.newSession(planID)
	answer, err := r.run(ctx)
	if err != nil {
		return "", err
	}
	return answer, r.closedShort(ctx)
}

func (s *Scheduler) newSession(planID string) *session {
	return &session{
		Scheduler: s, planID: planID, events: make(chan func()), starved: map[string]int{}, endPause: func() {},
	}
}

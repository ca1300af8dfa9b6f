package model

import (
	"context"
	"errors"
	"sync"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Service owns the tool servers, and does a host's model work in the
// background. Where a call's patience ends first it returns jobs.ErrRunning,
// and the same call then joins the work. A cancelled call stops it.
type Service struct {
	base Worker
	*background
}

// background is what the services of all callers share.
type background struct {
	openTools func(context.Context) (*toolbox.Toolbox, error)

	toolsMu sync.Mutex
	tools   *toolbox.Toolbox

	planning    jobs.Group[engine.Created]
	executing   jobs.Group[run.Outcome]
	aggregating jobs.Group[string]
	// lastStep lets a repeat that names no step find its job. For each agent and
	// plan it holds the step last given to the model, until the outcome is collected.
	lastStep sync.Map
}

// NewService returns a service whose workers are base with the tools, which
// are opened when they are first needed.
func NewService(base Worker, openTools func(context.Context) (*toolbox.Toolbox, error)) *Service {
	return &Service{base: base, background: &background{openTools: openTools}}
}

// Through returns the service for an engine's caller.
func (s Service) Through(e *engine.Engine) *Service {
	s.base.Engine = e
	return &s
}

// Team returns the models.
func (s *Service) Team() *llm.Team { return s.base.Team }

// Worker returns a worker that the caller may adjust.
func (s *Service) Worker(ctx context.Context) (*Worker, error) {
	s.toolsMu.Lock()
	defer s.toolsMu.Unlock()
	if s.tools == nil {
		tools, err := s.openTools(ctx)
		if err != nil {
			return nil, errors.New(secret.MaskKnown(err.Error()))
		}
		s.tools = tools
	}
	worker := s.base
	worker.Tools = s.tools
	return &worker, nil
}

// Close ends the background work and the tool servers.
func (s *Service) Close() {
	s.planning.Close()
	s.executing.Close()
	s.aggregating.Close()
	s.toolsMu.Lock()
	defer s.toolsMu.Unlock()
	if s.tools != nil {
		s.tools.Close()
		s.tools = nil
	}
}

// Plan makes a plan from arguments that have no steps, or returns the open one
// that the same arguments made.
func (s *Service) Plan(ctx context.Context, args validate.CreateArgs) (engine.Created, error) {
	e := s.base.Engine
	if err := e.Require(engine.Executor); err != nil {
		return engine.Created{}, err
	}
	work := func(ctx context.Context) (engine.Created, jobs.Stamp, error) {
		created, err := s.create(ctx, args)
		if err != nil {
			return created, jobs.Stamp{}, err // there is no plan that could change
		}
		return created, jobs.PlanStamp(created.PlanID, created.Revision, created.State.Closed()), nil
	}
	return s.planning.Do(ctx, e, jobs.Call[engine.Created]{
		Key: e.JobKey(args.Fingerprint(), args.Agent, args.Start), Patience: e.Patience, Begin: jobs.Always(work),
		Stoppable: true,
	})
}

// create asks the model for steps only if the same call has no open plan.
func (s *Service) create(ctx context.Context, args validate.CreateArgs) (engine.Created, error) {
	fingerprint := args.Fingerprint()
	created, err := s.base.Engine.CreateAs(ctx, args, fingerprint)
	if !plan.Problems(err).Has(plan.StepsRequired) {
		return created, err
	}
	worker, err := s.Worker(ctx)
	if err != nil {
		return created, err
	}
	worker.forHost = true
	if args.Steps, err = worker.writeSteps(ctx, args.Draft); err != nil {
		return created, err
	}
	return s.base.Engine.CreateAs(ctx, args, fingerprint)
}

// Execute has the model do the step that take returns, unless the call repeats
// one whose outcome has not been given yet. With no step to take, the attempt
// holds only take's Turn. With an error, its report still names the step.
func (s *Service) Execute(
	ctx context.Context, args validate.ExecuteArgs, take func() (engine.Turn, error),
) (run.Outcome, error) {
	e := s.base.Engine
	if err := e.Require(engine.Executor); err != nil {
		return run.Outcome{}, err
	}
	agent, stepID := e.JobKey(args.PlanID, args.Agent), args.StepID
	if last, ok := s.lastStep.Load(agent); ok && stepID == "" {
		stepID = last.(string)
	}
	hasStep := true
	// Taking may wait for a person. That counts against the call's patience, as it does against the host's.
	begin := func() (jobs.Task[run.Outcome], error) {
		turn, err := take()
		if hasStep = err == nil && turn.Next != nil; !hasStep {
			return jobs.Task[run.Outcome]{Answer: run.Outcome{Turn: turn}}, err
		}
		stepID = turn.Next.ID
		s.lastStep.Store(agent, stepID)
		return jobs.Task[run.Outcome]{Key: agent + stepID, Work: s.attempt(args, turn.Next)}, nil
	}
	attempt, err := s.executing.Do(ctx, e, jobs.Call[run.Outcome]{
		Key: agent + stepID, Patience: e.Patience, Begin: begin, Stoppable: true,
	})
	if !errors.Is(err, jobs.ErrRunning) {
		s.lastStep.CompareAndDelete(agent, stepID)
	}
	if hasStep {
		attempt.Report.StepID = stepID
	}
	return attempt, err
}

// attempt is the work of doing a step that has been taken.
func (s *Service) attempt(args validate.ExecuteArgs, brief *plan.Brief) jobs.Work[run.Outcome] {
	return func(ctx context.Context) (attempt run.Outcome, _ jobs.Stamp, err error) {
		worker, err := s.Worker(ctx)
		if err == nil {
			attempt, err = worker.Before(worker).Do(ctx, run.Job{Args: args, Brief: brief})
		}
		switch {
		case err == nil:
			return attempt, attempt.Left, nil
		case run.MovedOn(err):
			return attempt, jobs.Expired(), err
		}
		return attempt, jobs.ClaimStamp(args.PlanID, brief.ID, brief.Claim), err
	}
}

// Aggregate has the model write a plan's answer, and returns it.
func (s *Service) Aggregate(ctx context.Context, args validate.AggregateArgs) (string, error) {
	e := s.base.Engine
	if err := e.Require(engine.Executor); err != nil {
		return "", err
	}
	before, err := e.Overview(ctx, args.PlanID)
	if err != nil {
		return "", err
	}
	work := func(ctx context.Context) (string, jobs.Stamp, error) {
		answer, err := run.Answer(ctx, e, &s.base, args.PlanID, args.Partial)
		closed := err == nil || before.State.Closed()
		return answer, jobs.PlanStamp(args.PlanID, before.Revision, closed), err
	}
	// A call on a revised plan asks for another answer, so it does not wait for this one.
	key := e.JobKey(args.PlanID, args.Partial, before.Revision)
	return s.aggregating.Do(ctx, e, jobs.Call[string]{
		Key: key, Patience: e.Patience, Begin: jobs.Always(work), Stoppable: true,
	})
}

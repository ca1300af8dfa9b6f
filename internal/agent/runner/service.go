package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/planstep/planstep/internal/agent/model"
	"github.com/planstep/planstep/internal/agent/toolbox"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Service owns the tool servers, and does a host's model work in the
// background. Where a call's patience ends first it returns jobs.ErrRunning,
// and the same call then joins the work.
type Service struct {
	base      Runner
	openTools func(context.Context) (*toolbox.Toolbox, error)

	toolsMu sync.Mutex
	tools   *toolbox.Toolbox

	planning    jobs.Group[engine.Created]
	executing   jobs.Group[Attempt]
	aggregating jobs.Group[string]
	// lastStep holds the step that each agent last had done, until it has the outcome.
	lastStep sync.Map
}

// NewService returns a service whose runners are base with the tools, which
// are opened when they are first needed.
func NewService(base Runner, openTools func(context.Context) (*toolbox.Toolbox, error)) *Service {
	return &Service{base: base, openTools: openTools}
}

// Team returns the models.
func (s *Service) Team() *model.Team { return s.base.Team }

// Runner returns a runner that the caller may adjust.
func (s *Service) Runner(ctx context.Context) (*Runner, error) {
	s.toolsMu.Lock()
	defer s.toolsMu.Unlock()
	if s.tools == nil {
		tools, err := s.openTools(ctx)
		if err != nil {
			return nil, errors.New(s.Team().Redact(err.Error()))
		}
		s.tools = tools
	}
	runner := s.base
	runner.Tools = s.tools
	return &runner, nil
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

func (s *Service) key(ctx context.Context, parts ...string) string {
	return fmt.Sprintf("%q %q", s.base.Engine.Principal(ctx).Tenant, parts)
}

// Plan makes a plan from arguments that have no steps, or returns the open one
// that the same arguments made.
func (s *Service) Plan(ctx context.Context, args validate.CreateArgs) (engine.Created, error) {
	if err := s.base.Engine.Require(ctx, engine.Executor); err != nil {
		return engine.Created{}, err
	}
	fingerprint := args.Fingerprint()
	key := s.key(ctx, fingerprint, args.Agent, fmt.Sprint(args.Start))
	joined := s.planning.Find(key) != nil
	created, err := s.planning.Start(ctx, key, func(ctx context.Context) (engine.Created, error) {
		created, err := s.base.Engine.CreateAs(ctx, args, fingerprint)
		if !plan.Problems(err).Has(plan.StepsRequired) {
			return created, err
		}
		runner, err := s.Runner(ctx)
		if err != nil {
			return created, err
		}
		runner.forHost = true
		if args.Steps, err = runner.writeSteps(ctx, args.Draft); err != nil {
			return created, err
		}
		return s.base.Engine.CreateAs(ctx, args, fingerprint)
	}).Wait(ctx, s.base.Engine.Patience)
	if joined && err == nil && s.base.Engine.Meets(ctx, created.PlanID, func(p *plan.Plan) bool { return p.State.Closed() }) {
		return s.Plan(ctx, args)
	}
	return created, err
}

// Execute has the model do the step that take returns, unless the call repeats
// one whose outcome has not been given yet. With no step to take, the attempt
// holds only take's Turn. With an error, its report still names the step.
func (s *Service) Execute(ctx context.Context, args validate.ExecuteArgs, take func() (engine.Turn, error)) (Attempt, error) {
	if err := s.base.Engine.Require(ctx, engine.Executor); err != nil {
		return Attempt{}, err
	}
	// Taking may wait for a person, and the host's time limit covers both waits.
	waiting, cancel := context.WithTimeout(ctx, s.base.Engine.Patience)
	defer cancel()
	agent, stepID := s.key(ctx, args.PlanID, args.Agent), args.StepID
	if last, ok := s.lastStep.Load(agent); ok && stepID == "" {
		stepID = last.(string)
	}
	job := s.executing.Find(agent + stepID)
	joined := job != nil
	if !joined {
		turn, err := take()
		if err != nil || turn.Next == nil {
			return Attempt{Turn: turn}, err
		}
		stepID = turn.Next.ID
		job = s.executing.Start(ctx, agent+stepID, func(ctx context.Context) (Attempt, error) {
			runner, err := s.Runner(ctx)
			if err != nil {
				return Attempt{}, err
			}
			return runner.execute(ctx, args, turn.Next)
		})
		s.lastStep.Store(agent, stepID)
	}
	attempt, err := job.Wait(waiting, s.base.Engine.Patience)
	if !errors.Is(err, jobs.ErrRunning) {
		s.lastStep.CompareAndDelete(agent, stepID)
		// An attempt that ended in an error left its step in progress.
		leftStatus := func(p *plan.Plan) bool { return p.Step(stepID).Status != cmp.Or(attempt.Status, plan.InProgress) }
		if joined && (movedOn(err) || s.base.Engine.Meets(ctx, args.PlanID, leftStatus)) {
			return s.Execute(waiting, args, take)
		}
	}
	attempt.Report.StepID = stepID
	return attempt, err
}

// Aggregate has the model write a plan's answer, and returns it.
func (s *Service) Aggregate(ctx context.Context, args validate.AggregateArgs) (string, error) {
	if err := s.base.Engine.Require(ctx, engine.Executor); err != nil {
		return "", err
	}
	overview, err := s.base.Engine.Overview(ctx, args.PlanID)
	if err != nil {
		return "", err
	}
	// An answer that nobody collected is not that of the plan once reopened.
	key := s.key(ctx, args.PlanID, fmt.Sprint(args.Partial, overview.Revision))
	return s.aggregating.Start(ctx, key, func(ctx context.Context) (string, error) {
		return s.base.aggregate(ctx, args.PlanID, args.Partial)
	}).Wait(ctx, s.base.Engine.Patience)
}

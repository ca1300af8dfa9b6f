// Package formal turns the solutions of PDDL problems into stored plans. A host
// sends the problem, or a model writes it (LLM+P, Liu et al., 2023).
package formal

import (
	"context"
	"errors"
	"strconv"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/methods/pddl"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Service solves problems in the background.
type Service struct {
	engine  *engine.Engine
	planner pddl.Planner
	jobs    *jobs.Group[engine.Created]
	turns   *turns
}

// NewService returns a service that stores its plans through the engine.
func NewService(e *engine.Engine, planner pddl.Planner) *Service {
	return &Service{engine: e, planner: planner, jobs: &jobs.Group[engine.Created]{}, turns: newTurns()}
}

// Through returns the service for an engine's caller.
func (s Service) Through(e *engine.Engine) *Service {
	s.engine = e
	return &s
}

// Close ends the background work.
func (s *Service) Close() { s.jobs.Close() }

// Create stores the solution of the arguments' problem, or returns the open plan that the same arguments
// made. If the call's patience ends first it returns jobs.ErrRunning, and the same call then joins the work.
func (s *Service) Create(ctx context.Context, args validate.CreateArgs) (engine.Created, error) {
	e := s.engine
	if err := e.Require(engine.Executor); err != nil {
		return engine.Created{}, err
	}
	// No step may depend on an empty id, so no plan with written steps has this fingerprint.
	asked := args.Draft
	asked.Steps = []plan.DraftStep{{DependsOn: []string{"", args.Domain, args.Problem}}}
	fingerprint := asked.Fingerprint()
	work := func(ctx context.Context) (engine.Created, jobs.Stamp, error) {
		created, err := s.create(ctx, args, fingerprint)
		if err != nil {
			return created, jobs.Stamp{}, err // there is no plan that could change
		}
		return created, jobs.PlanStamp(created.PlanID, created.Revision, created.State.Closed()), nil
	}
	return s.jobs.Do(ctx, e, jobs.Call[engine.Created]{
		Key: e.JobKey(fingerprint, args.Agent, args.Start), Patience: e.Patience, Begin: jobs.Always(work),
	})
}

// create solves the problem only if the same call has no open plan.
func (s *Service) create(ctx context.Context, args validate.CreateArgs, fingerprint string) (engine.Created, error) {
	created, err := s.engine.CreateAs(ctx, args, fingerprint)
	if !plan.Problems(err).Has(plan.StepsRequired) {
		return created, err
	}
	domain, err := pddl.ReadDomain("domain", args.Domain)
	if err != nil {
		return created, refusal(err)
	}
	if args.Steps, err = s.steps(ctx, domain, args.Problem); err != nil {
		return created, refusal(err)
	}
	return s.engine.CreateAs(ctx, args, fingerprint)
}

var errNothingToDo = errors.New("the goal already holds in :init, so there is nothing to plan")

// steps reads a problem and solves it.
func (s *Service) steps(ctx context.Context, domain *pddl.Domain, source string) ([]plan.DraftStep, error) {
	problem, err := domain.ReadProblem("problem", source)
	if err != nil {
		return nil, err
	}
	done, err := s.turns.wait(ctx, s.engine.Tenant())
	if err != nil {
		return nil, err
	}
	defer done()
	actions, err := s.planner.Solve(ctx, problem)
	switch most := s.engine.MaxTotalSteps; {
	case err != nil:
		return nil, err
	case len(actions) == 0:
		return nil, errNothingToDo
	case len(actions) > most:
		return nil, plan.Refuse(plan.TooManySteps, "problem", "The solution that was found has %d actions, "+
			"and max_total_steps is %d. Plan for a part of the goal first.", len(actions), most)
	}
	var steps []plan.DraftStep
	for i, ordered := range problem.Order(actions) {
		step := plan.DraftStep{ID: strconv.Itoa(i + 1), DependsOn: []string{}}
		step.Title, step.Details = text.Clip(ordered.Action.String(), validate.MaxTitleChars-1), "Makes "+ordered.Makes+"."
		if ordered.Needs != "" {
			step.Details = "Needs " + ordered.Needs + ". " + step.Details
		}
		for _, earlier := range ordered.After {
			step.DependsOn = append(step.DependsOn, steps[earlier].ID)
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// refusal gives the planner's errors their codes.
func refusal(err error) error {
	if unread, ok := errors.AsType[*pddl.ReadError](err); ok {
		var problems plan.Refusal
		for _, fault := range unread.Faults {
			problems.Add(plan.InvalidArguments, unread.Source, "Line %d: %s", fault.Line, fault.Message)
		}
		return problems
	}
	if proof, ok := errors.AsType[*pddl.Unsolvable](err); ok {
		return plan.Refuse(plan.Unsolvable, "problem", "No plan exists: %s\nCorrect the problem and call again, "+
			"but state only what is true.", text.Clip(proof.Why, maxDiagnosisBytes))
	}
	if stop, ok := errors.AsType[*pddl.Undecided](err); ok {
		return plan.Refuse(plan.Undecided, "problem", "The planner gave up: %s. Plan for a part of the goal first, "+
			"or write the steps yourself.", text.Clip(stop.Why, maxDiagnosisBytes))
	}
	if errors.Is(err, errNothingToDo) {
		return plan.Refuse(plan.InvalidArguments, "problem", "No plan is stored: %v.", err)
	}
	return err
}

const maxDiagnosisBytes = 6000

package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

// trigger is a reason to ask the replanner.
type trigger struct {
	kind   triggerKind
	stepID string
}

type triggerKind int

const (
	stepBlocked triggerKind = iota
	stepUnexpected
	stepCompleted
	allDone
)

func (t trigger) String() string {
	step := "Step " + text.Quote(t.stepID)
	switch t.kind {
	case stepBlocked:
		return step + " is blocked."
	case stepUnexpected:
		return step + " had an unexpected result, which may make later steps wrong."
	case stepCompleted:
		return step + " has just been completed."
	}
	return "Every step is finished. If that has not reached the goal, add what is missing."
}

// stands reports whether the trigger has outlived the revisions since it arose.
func (t trigger) stands(p *plan.Plan) bool {
	s := p.Step(t.stepID)
	switch {
	case p.State.Closed():
		return false
	case t.kind == stepBlocked:
		return s.Status == plan.Blocked
	case t.kind == stepUnexpected:
		return p.Work(s).Unexpected
	case t.kind == stepCompleted:
		return s.Status == plan.Completed
	}
	return true
}

// lastReason returns the reason of the failure that blocked a step, if one did.
func lastReason(p *plan.Plan, s *plan.Step) string {
	if s.Status != plan.Blocked {
		return ""
	}
	for _, failure := range lastOf(p.Work(s).Failures, 1) {
		return failure.Reason
	}
	return ""
}

// openTriggers returns what an earlier run, or a host, left for the replanner.
// A person's denial is not for a model to plan round.
func openTriggers(p *plan.Plan) []trigger {
	var triggers []trigger
	for _, s := range p.Steps {
		if s.Status == plan.Blocked && lastReason(p, s) != reasonDenied && !lacksValue(p, s) {
			triggers = append(triggers, trigger{stepBlocked, s.ID})
		}
	}
	for seq := p.Events; seq > 0; seq-- {
		event := p.Event(seq)
		if event.Kind == "updated" {
			break
		}
		builtOn := func(s *plan.Step) bool { return s.Claim > 0 && slices.Contains(s.DependsOn, event.StepID) }
		if s := p.Step(event.StepID); s != nil && event.Kind == "completed" && p.Work(s).Unexpected && !slices.ContainsFunc(p.Steps, builtOn) {
			triggers = append(triggers, trigger{stepUnexpected, s.ID})
		}
	}
	return triggers
}

// replan asks the planning model about a trigger, and reports whether that
// changed the plan.
func (r *Runner) replan(ctx context.Context, planID string, why trigger) (bool, error) {
	var header plan.Header
	var values map[string]string
	err := r.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		// Any revision could have the call in doubt made again, by a new step if not the old.
		if !why.stands(p) || slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return lastReason(p, s) == reasonInterrupted }) {
			return nil
		}
		facts := make([]stepFacts, len(p.Steps))
		for i, s := range p.Steps {
			step := p.Whole(s)
			facts[i] = factsOf(step).withTools(step, r.Tools)
		}
		header = p.Header
		values = map[string]string{
			"task": r.describeSteeredTask(p, p.MessagesAfter(0)), "plan": jsonLines(facts), "trigger": why.String(),
		}
		return nil
	})
	if err != nil || values == nil {
		return false, err
	}
	r.tell("replanning: %s", why)
	if r.Host != nil {
		return r.Host.Revise(ctx, planID, why.String())
	}
	prompt := r.Prompts.Render(prompts.ReplanStep, values, r.planningNotes(header)...)
	replanner := r.converse(llm.Planning, prompt, revisionShape(r.writesToolSteps()))
	for {
		reply, err := replanner.answer(ctx)
		if err != nil {
			return false, err
		}
		update, problems := readRevision(reply)
		for i, change := range update.Changes {
			problems = append(problems, r.vetTools(change.Tools, fmt.Sprintf("changes[%d].tools", i))...)
			problems = append(problems, r.vetCall(change.Call, fmt.Sprintf("changes[%d].call", i))...)
		}
		if len(problems) == 0 && len(update.Changes) == 0 {
			r.tell("the plan stays as it is: %s", update.Explanation)
			return false, nil
		}
		if len(problems) == 0 {
			// The revision also tells a second, equal update from a repeated call.
			update.Revision = &header.Revision
			revised, err := r.Engine.Update(ctx, planID, update)
			if err == nil {
				r.tell("revision %d: %s", revised.Revision, update.Explanation)
				return true, nil
			}
			if problems = plan.Problems(err); problems == nil || isAny(problems, plan.StaleRevision, plan.PlanClosed, plan.StoreUnavailable, plan.Forbidden) {
				return false, err
			}
		}
		if !replanner.correct(problemsForReplanner(problems)) {
			return false, replanner.giveUp("revision", problems)
		}
	}
}

func isAny(problems plan.Refusal, codes ...plan.Code) bool {
	return slices.ContainsFunc(codes, problems.Has)
}

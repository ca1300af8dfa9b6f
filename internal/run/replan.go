package run

import (
	"context"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/plan"
)

// Trigger is a reason to ask the replanner.
type Trigger struct {
	kind   triggerKind
	stepID string
	// Evidence is outside text, such as a check's output, which String leaves out.
	Evidence string
}

type triggerKind int

const (
	stepBlocked triggerKind = iota
	stepUnexpected
	stepCompleted
	allDone
	closingFailed
	reopened
	filesDenied
	noteUnread
)

func (t Trigger) String() string {
	step := "Step " + text.Quote(t.stepID)
	switch t.kind {
	case stepBlocked:
		return step + " is blocked."
	case stepUnexpected:
		return step + " had an unexpected result, which may make later steps wrong."
	case stepCompleted:
		return step + " has just been completed."
	case reopened:
		return "A person has reopened the finished plan. Add the steps that their message asks for."
	case filesDenied:
		return "A person has denied the change to protected files. Add a step that undoes it, as their message says."
	case noteUnread:
		return "Every step is finished, but a person has sent a note that nobody has read. Add any steps that it asks for."
	case closingFailed:
		return "Every step is finished, but a check that must pass at closing fails. Add a step that repairs the cause."
	}
	return "Every step is finished. If that has not reached the goal, add what is missing."
}

// stands reports whether the trigger has outlived the revisions since it arose.
func (t Trigger) stands(p *plan.Plan) bool {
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

// mustRest is true while a revision is due that could make any step wrong. No step starts until it is made, and the
// replanner waits for those under way. A blocked step alone holds up nothing but what depends on it.
func (r *session) mustRest() bool {
	holdsAll := func(t Trigger) bool { return t.kind != stepBlocked || r.Replan == EveryStep }
	return slices.ContainsFunc(r.triggers, holdsAll)
}

// startReplanner answers the oldest trigger, which stays listed until that is done.
func (r *session) startReplanner(ctx context.Context) error {
	replanning := slices.ContainsFunc(r.tasks, func(t *plan.RunTask) bool { return t.Phase == plan.PhaseReplanning })
	if len(r.triggers) == 0 || replanning || r.freeWorker() == 0 || r.mustRest() && len(r.tasks) > 0 {
		return nil
	}
	why := r.triggers[0]
	answered := func() { r.triggers = slices.DeleteFunc(r.triggers, func(t Trigger) bool { return t == why }) }
	if r.replans >= r.MaxReplans {
		r.Progress.Tell("not replanning, as the limit of %s is reached: %s", text.Count(r.MaxReplans, "replan"), why)
		r.overLimit, r.moved = true, true
		answered()
		return nil
	}
	if err := r.Meter.Spent(); err != nil {
		return err
	}
	r.spawn(ctx, why.stepID, plan.PhaseReplanning, func(*plan.RunTask) func() error {
		changed, err := r.replan(ctx, why)
		return func() error {
			if changed {
				r.replans++
			}
			if changed || err == nil {
				answered()
			}
			return err
		}
	})
	return nil
}

// replan asks nobody while a tool call is in doubt: any revision could have it made again, by a new step.
func (r *session) replan(ctx context.Context, why Trigger) (changed bool, err error) {
	inDoubt := false
	err = r.Engine.View(ctx, r.planID, func(p *plan.Plan, _ time.Time) error {
		inDoubt = slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return lastReason(p, s) == ReasonInterrupted })
		return nil
	})
	if err != nil || inDoubt {
		return false, err
	}
	r.Progress.Tell("replanning: %s", why)
	return r.Worker.Revise(ctx, r.planID, why)
}

// lastReason returns the reason of the failure that blocked a step, if one did.
func lastReason(p *plan.Plan, s *plan.Step) string {
	if s.Status != plan.Blocked {
		return ""
	}
	return latestFailure(p.Work(s)).Reason
}

func latestFailure(work plan.Work) plan.Failure {
	if len(work.Failures) == 0 {
		return plan.Failure{}
	}
	return work.Failures[len(work.Failures)-1]
}

// openTriggers returns what an earlier run, or a host, left for the replanner.
// What a person has denied or put aside is not for a model to plan round.
func openTriggers(p *plan.Plan) []Trigger {
	var triggers []Trigger
	for _, s := range p.Steps {
		if s.Status == plan.Blocked && lastReason(p, s) != ReasonDenied && !lacksValue(p, s) && !isAside(p, s) {
			triggers = append(triggers, Trigger{kind: stepBlocked, stepID: s.ID})
		}
	}
	for seq := p.Events; seq > 0; seq-- {
		event := p.Event(seq)
		if event.Kind == plan.EventUpdated {
			break
		}
		s := p.Step(event.StepID)
		if s == nil || event.Kind != plan.EventCompleted {
			continue
		}
		builtOn := func(later *plan.Step) bool { return later.Claim > 0 && slices.Contains(later.DependsOn, s.ID) }
		if p.Work(s).Unexpected && !slices.ContainsFunc(p.Steps, builtOn) {
			triggers = append(triggers, Trigger{kind: stepUnexpected, stepID: s.ID})
		}
	}
	return triggers
}

// isAside is true of a step that is blocked only because its file defers it, or keeps it for a failure.
func isAside(p *plan.Plan, s *plan.Step) bool {
	if s.Status != plan.Blocked || s.Claim > 0 || s.Denied() {
		return false
	}
	aside := p.Spec(s).Aside
	return aside == plan.Deferred || aside == plan.OnFailure
}

// leftAside returns a plan's unfinished steps, if every one of them is aside.
func leftAside(p *plan.Plan) (ids []string) {
	for _, s := range p.Steps {
		if s.Status == plan.Completed || s.Status == plan.Skipped {
			continue
		} else if !isAside(p, s) {
			return nil
		}
		ids = append(ids, s.ID)
	}
	return ids
}

// lacksValue is true for a tool step that the plan itself blocked, since a value that it refers to is missing.
func lacksValue(p *plan.Plan, s *plan.Step) bool {
	reason := lastReason(p, s)
	return reason == toolcall.ReasonMissingValue || reason == toolcall.ReasonValuesTooLarge
}

// noteStarved makes a trigger of each such step, once for each time that it is blocked. No attempt ends to tell of it.
func (r *session) noteStarved(p *plan.Plan) {
	for _, s := range p.Steps {
		if !lacksValue(p, s) || r.starved[s.ID] == s.Epoch {
			continue
		}
		r.starved[s.ID] = s.Epoch
		r.Progress.Tell("step %s blocked: %s", s.ID, describeFailure(p.Work(s)))
		if r.Replan != Never {
			r.triggers = append(r.triggers, Trigger{kind: stepBlocked, stepID: s.ID})
		}
	}
}

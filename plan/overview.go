package plan

import (
	"slices"
	"time"

	"github.com/planstep/planstep/plan/remedy"
)

// Overview is what can be done with a plan at one moment.
type Overview struct {
	PlanID   string
	Revision int
	State    State
	Ready    []string
	// Taken are the steps in progress whose leases still run.
	Taken   []Step
	Blocked []string
	// Held are the steps that wait for a person.
	Held []string
	// PlanHeld is true when it is the plan, or a revision of it, that waits.
	PlanHeld bool
	// Asking are the steps that wait for a person's answer.
	Asking []string
	// Denied are those of Blocked that a person said no to, and PlanDenied is true if they denied the plan.
	Denied     []string
	PlanDenied bool
	// With no step left, CheckFailed says that a required check's latest run failed, FilesDenied that a person
	// denied the change to protected files, and Reopened that they reopened the plan and it has not been revised since.
	CheckFailed, FilesDenied, Reopened bool
	// LastMessage is that of the Header.
	LastMessage int
}

// Overview sums the plan up.
func (p *Plan) Overview(now time.Time) Overview {
	o := Overview{PlanID: p.ID, Revision: p.Revision, State: p.State, LastMessage: p.LastMessage}
	if p.State.Closed() {
		return o
	}
	if p.State == StateReadyToAggregate {
		o.PlanHeld, o.FilesDenied = p.closingWaits(), p.FilesDenied()
		o.CheckFailed, o.Reopened = p.CheckFailed, p.Reopened
	}
	for _, s := range p.Steps {
		switch {
		case p.ready(s, now):
			o.Ready = append(o.Ready, s.ID)
		case s.Status == InProgress:
			o.Taken = append(o.Taken, *s)
		case s.Status == Blocked:
			o.Blocked = append(o.Blocked, s.ID)
			if s.Denied() {
				o.Denied, o.PlanDenied = append(o.Denied, s.ID), o.PlanDenied || s.has(deniedWithPlan)
			}
		case s.Status == NeedsInput:
			o.Asking = append(o.Asking, s.ID)
		case s.Status == NeedsApproval:
			o.Held = append(o.Held, s.ID)
			o.PlanHeld = o.PlanHeld || p.awaitsPlanApproval(s)
		}
	}
	return o
}

// NextUp names the step that an agent would be handed, or else the first that waits for a person. It may be nil.
func (p *Plan) NextUp(now time.Time) *StepRef {
	o := p.Overview(now)
	if next := slices.Concat(o.Ready, o.Held); len(next) > 0 {
		return &StepRef{ID: next[0], Title: p.Spec(p.byID[next[0]]).Title}
	}
	return nil
}

// Situation is the overview as advice to an agent needs it.
func (o Overview) Situation(agent string) *remedy.Situation {
	s := &remedy.Situation{
		PlanID: o.PlanID, Agent: agent, Finished: o.State == StateReadyToAggregate,
		Ready: o.Ready, Blocked: o.Blocked, Held: o.Held, PlanHeld: o.PlanHeld,
		Asking: o.Asking, Denied: o.Denied, PlanDenied: o.PlanDenied,
		CheckFailed: o.CheckFailed, FilesDenied: o.FilesDenied, Reopened: o.Reopened,
	}
	if o.State.Closed() {
		s.ClosedAs = string(o.State)
	}
	for _, step := range o.Taken {
		s.Taken = append(s.Taken, remedy.Claim{StepID: step.ID, Agent: step.Agent})
	}
	return s
}

package plan

import (
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
)

// State is where a plan stands.
type State string

// The states of a plan. The first three are closed.
const (
	StateAbandoned        State = "abandoned"
	StateCompleted        State = "completed"
	StatePartial          State = "partial"
	StateReadyToAggregate State = "ready_to_aggregate"
	StateActive           State = "active"
	StateNeedsApproval    State = "needs_approval"
	StateNeedsReplan      State = "needs_replan"
)

// Closed reports whether a plan in this state takes no more work.
func (s State) Closed() bool {
	return s == StateAbandoned || s == StateCompleted || s == StatePartial
}

// settle derives what follows from an operation: which steps are held, the
// plan's progress and its state.
func (p *Plan) settle() {
	p.Done, p.Total, p.Held = 0, 0, 0
	var active bool
	for _, s := range p.Steps {
		if s.Status == NeedsApproval {
			s.Status = Pending
		}
		switch s.Status {
		case Skipped:
			continue
		case Completed:
			p.Done++
		case InProgress:
			active = true
		case Pending:
			if !p.awaitsApproval(s) {
				active = active || p.unlocked(s)
			} else if p.unlocked(s) {
				s.Status = NeedsApproval
				p.Held++
			}
		}
		p.Total++
	}
	switch {
	case p.State.Closed():
		p.Held = 0
	case p.Done == p.Total:
		p.State = StateReadyToAggregate
	case active:
		p.State = StateActive
	case p.Held > 0:
		p.State = StateNeedsApproval
	default:
		p.State = StateNeedsReplan
	}
}

func (p *Plan) completed(id string) bool {
	s := p.byID[id]
	return s != nil && s.Status == Completed
}

// unlocked reports whether all of a step's prerequisites are completed.
func (p *Plan) unlocked(s *Step) bool {
	for _, id := range s.DependsOn {
		if !p.completed(id) {
			return false
		}
	}
	return true
}

func (p *Plan) ready(s *Step, now time.Time) bool {
	return s.Status == Pending && p.unlocked(s) || s.Status == InProgress && !s.leased(now)
}

func (s *Step) leased(now time.Time) bool { return s.Status == InProgress && now.Before(s.LeaseUntil) }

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
}

// Overview sums the plan up.
func (p *Plan) Overview(now time.Time) Overview {
	o := Overview{PlanID: p.ID, Revision: p.Revision, State: p.State}
	if p.State.Closed() {
		return o
	}
	for _, s := range p.Steps {
		switch {
		case p.ready(s, now):
			o.Ready = append(o.Ready, s.ID)
		case s.Status == InProgress:
			o.Taken = append(o.Taken, *s)
		case s.Status == Blocked:
			o.Blocked = append(o.Blocked, s.ID)
		case s.Status == NeedsApproval:
			o.Held = append(o.Held, s.ID)
			o.PlanHeld = o.PlanHeld || p.awaitsPlanApproval(s)
		}
	}
	return o
}

// Advice is one sentence that tells an agent with no step in hand what to do now.
func (o Overview) Advice(agent string) string {
	switch o.State {
	case StateAbandoned, StateCompleted, StatePartial:
		return fmt.Sprintf("The plan is closed (%s); nothing more is needed.", o.State)
	case StateReadyToAggregate:
		return "No step is left: call aggregate with plan_id and answer, or first without answer for the results."
	}
	take := callExecute(agent, "plan_id")
	var clauses []string
	for _, s := range o.Taken {
		if s.Agent == agent {
			return fmt.Sprintf("You hold step %s: %s to get its brief again.", text.Quote(s.ID), take)
		}
		if len(clauses) < 3 {
			clauses = append(clauses, fmt.Sprintf("%s holds step %s", s.holder(), text.Quote(s.ID)))
		}
	}
	if len(o.Ready) > 0 {
		return fmt.Sprintf("Step %s is ready: %s to take it.", text.Quote(o.Ready[0]), take)
	}
	if len(clauses) > 0 {
		clauses[len(clauses)-1] += fmt.Sprintf(" (%s in progress), so %s later, or now with your own name as agent if one of them is yours", text.Count(len(o.Taken), "step"), take)
	}
	if len(o.Blocked) > 0 {
		clauses = append(clauses, fmt.Sprintf("%s blocked, so call update_plan with plan_id, explanation and changes (edit, reopen or skip)", stepsAre(o.Blocked)))
	}
	if len(o.Held) > 0 {
		clauses = append(clauses, o.ApprovalAdvice()+", then "+take)
	}
	return "No step is ready: " + strings.Join(clauses, "; ") + "."
}

// callExecute names the arguments of a call, with agent for a caller that gave one.
func callExecute(agent string, arguments ...string) string {
	if agent != "" {
		arguments = append(arguments, "agent")
	}
	list := strings.Join(arguments, ", ")
	if last := strings.LastIndex(list, ", "); last >= 0 {
		list = list[:last] + " and " + list[last+2:]
	}
	return "call execute_step with " + list
}

func stepsAre(ids []string) string {
	if len(ids) == 1 {
		return "step " + text.List(ids) + " is"
	}
	return "steps " + text.List(ids) + " are"
}

func (s *Step) holder() string {
	if s.Agent == "" {
		return "the unnamed agent"
	}
	return "agent " + text.Quote(text.Clip(s.Agent, 100))
}

func (p *Plan) refuseIfClosed() error {
	if !p.State.Closed() {
		return nil
	}
	return Refuse(PlanClosed, "", `The plan is closed (%s). To work on it again, call update_plan with plan_id, explanation and changes [{"op":"reopen"}].`, p.State)
}

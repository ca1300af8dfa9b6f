package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Brief is all that an executor needs to carry out a step.
type Brief struct {
	ID string
	Spec
	Parent *Enclosing
	// SumsUp is true for a parent, whose sub-steps are among its Inputs.
	SumsUp         bool
	Notes          []string
	DependsOn      []string
	Claim          int
	Inputs         []Input
	Failures       []Failure
	PreviousResult string
	Explanation    string
	// LeftChanged names the files that its attempts have changed so far.
	LeftChanged FileList
	// Resumed is true if the step was already in progress, and may be partly done.
	Resumed bool
	// Approved is true if a person approved this very step.
	Approved bool
	// HoldReason is what they were asked about, where the Spec does not say.
	HoldReason string
	Trajectory []ToolCall
	// Messages are all that people have said about the step, and Questions what agents have asked.
	Messages  []Message
	Questions []Exchange
	// ResolvedCall is the Spec's call with its references filled in.
	ResolvedCall json.RawMessage
	// EarlierFailures counts those before Failures, which has the latest. Plan.Whole has them all.
	EarlierFailures int
}

// Input is the outcome of a direct prerequisite.
type Input struct {
	ID     string          `json:"id"`
	Title  string          `json:"title"`
	Result string          `json:"result,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	FileList
}

// Take claims the step named, else one that the agent holds, else the first
// that is ready. With nothing to take it returns no brief and no error.
func (p *Plan) Take(call Call, stepID string, takeOver bool) (*Brief, error) {
	if err := p.refuseIfClosed(); err != nil {
		return nil, err
	}
	if err := p.bringInNews(call); err != nil {
		return nil, err
	}
	if stepID == "" {
		s := p.first(func(s *Step) bool { return s.claimedBy(call.Agent) })
		if s == nil {
			s = p.nextFor(call.Agent, call.Now)
		}
		if s == nil && takeOver {
			s = p.first(func(s *Step) bool { return s.Status == InProgress })
		}
		if s == nil {
			return nil, nil
		}
		return p.claim(call, s, false), nil
	}
	s, err := p.Find(stepID)
	if err != nil {
		return nil, err
	}
	if problems := p.obstacles(call, s, takeOver); problems != nil {
		return nil, problems
	}
	return p.claim(call, s, true), nil
}

func (s *Step) claimedBy(agent string) bool { return s.Status == InProgress && s.Agent == agent }

func (p *Plan) first(match func(*Step) bool) *Step {
	if i := slices.IndexFunc(p.Steps, match); i >= 0 {
		return p.Steps[i]
	}
	return nil
}

// obstacles says why the agent may neither take nor report a step.
func (p *Plan) obstacles(call Call, s *Step, takeOver bool) Refusal {
	now := func() *remedy.Situation { return p.Overview(call.Now).Situation(call.Agent) }
	switch s.Status {
	case Completed:
		return Refuse(StepCompleted, at(s), "It is already completed.").
			adviseAndQuote(remedy.ReopenStep{Now: now()}, "Its result: "+p.quoteResult(s))
	case Skipped:
		return Refuse(StepSkipped, at(s), "It was skipped.").Advise(remedy.ReopenStep{Now: now()})
	case Blocked:
		if s.has(deniedWithPlan) {
			return Refuse(StepBlocked, at(s), "It is blocked, because a person denied the plan.").Advise(remedy.HeedDenial{})
		} else if s.Denied() {
			return Refuse(StepBlocked, at(s), "It is blocked, because a person denied it.").Advise(remedy.HeedDenial{})
		}
		return Refuse(StepBlocked, at(s), "It is blocked.").Advise(remedy.Replan{})
	case InProgress:
		if s.Agent != call.Agent && s.leased(call.Now) && !takeOver {
			return Refuse(StepHeld, at(s), "It is claimed by %s until %s.", s.holder(), s.LeaseUntil.Format(time.RFC3339)).
				Advise(remedy.TakeOver{Now: now()})
		}
		return nil
	}
	var problems Refusal
	if unmet := slices.DeleteFunc(p.waitsFor(s), p.completed); len(unmet) > 0 {
		problems = Refuse(PrerequisiteUnmet, at(s), "It must wait: %s not completed.", remedy.StepsAre(unmet)).
			Advise(remedy.Proceed{Now: now()})
	}
	return append(problems, p.unapproved(call, s)...)
}

func (p *Plan) unapproved(call Call, s *Step) Refusal {
	switch {
	case p.awaitsPlanApproval(s):
		return Refuse(ApprovalRequired, at(s), "It is not approved: the plan waits for a person.").
			Advise(remedy.AwaitApproval{PlanID: p.ID, Agent: call.Agent})
	case p.awaitsApproval(s) && p.reached(s):
		return Refuse(ApprovalRequired, at(s), "It is not approved.").
			Advise(remedy.AwaitApproval{PlanID: p.ID, StepID: s.ID, Agent: call.Agent})
	}
	switch holder := s.ancestor(p.awaitsApproval); {
	case holder == nil:
	case holder.Denied():
		return Refuse(StepBlocked, at(s), "It is part of step %s, which a person denied.", text.Quote(holder.ID)).
			Advise(remedy.HeedDenial{})
	case holder.Status == Blocked:
		return Refuse(StepBlocked, at(holder), "It is blocked, and holds its sub-steps.").Advise(remedy.Replan{})
	case p.reached(holder):
		return Refuse(ApprovalRequired, at(s), "It is part of step %s, which is not approved.", text.Quote(holder.ID)).
			Advise(remedy.AwaitApproval{PlanID: p.ID, StepID: holder.ID, Agent: call.Agent})
	}
	return nil
}

func (p *Plan) quoteResult(s *Step) string {
	const most = 2000
	result := p.Work(s).Result
	if len(result) <= most {
		return result
	}
	return fmt.Sprintf("%s…[cut: get_plan with plan_id and step_id %s returns the rest]", text.Prefix(result, most),
		text.Quote(s.ID))
}

// claim gives a step to the agent, who is about to work on it.
func (p *Plan) claim(call Call, s *Step, byName bool) *Brief {
	p.sight(call) // what has changed so far is not this step's
	resumed := s.Status == InProgress
	attempt := p.LatestAttempt(s)
	goesOn := s.claimedBy(call.Agent) && attempt.open() && attempt.Dir == p.dirOf(call)
	p.putInHand(call, s, byName)
	if !goesOn {
		p.beginAttempt(call, s, call.Seen.snapshot())
	}
	p.sight(call, s)
	brief := p.brief(s)
	brief.Resumed = resumed
	return brief
}

// putInHand puts a step in the agent's hands, or renews its lease there.
func (p *Plan) putInHand(call Call, s *Step, byName bool) {
	asked := s.Status == NeedsInput
	if !s.claimedBy(call.Agent) {
		from := ""
		if s.Status == InProgress {
			from = "Taken over from " + s.holder() + "."
		}
		s.Status, s.Agent = InProgress, call.Agent
		s.Claim++
		s.Epoch++
		s.set(released|revised, false)
		p.record(call, EventTaken, s, from)
	}
	if !asked { // going on from a question takes a name, but is no choice of one step
		s.set(takenByName, byName)
	}
	s.LeaseUntil = call.Now.Add(call.Lease)
	p.touch(call)
	if asked {
		p.settle() // it no longer waits for a person
	}
}

func (p *Plan) brief(s *Step) *Brief {
	work := p.Work(s)
	dir := cmp.Or(work.Attempt.Dir, p.Dir)
	return &Brief{
		ID: s.ID, Spec: p.Spec(s), DependsOn: s.DependsOn, Claim: s.Claim, Inputs: p.inputs(s, dir),
		LeftChanged: p.leftChanged(s),
		Failures:    work.Failures, PreviousResult: work.PreviousResult, Explanation: work.Explanation,
		Parent: p.enclosing(s, s.DependsOn, dir), SumsUp: len(s.standingChildren()) > 0, Notes: work.Notes,
		Approved: s.has(approved), HoldReason: work.HoldReason(), Trajectory: work.Trajectory,
		Messages: p.MessagesOn(s.ID), Questions: work.Questions,
		ResolvedCall: p.ResolvedCall(s), EarlierFailures: p.shelf(s).Failures,
	}
}

package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
)

// Brief is all that an executor needs to carry out a step.
type Brief struct {
	ID string
	Spec
	DependsOn      []string
	Claim          int
	Inputs         []Input
	Failures       []Failure
	PreviousResult string
	Explanation    string
	// Resumed is true if the step was already in progress, and may be partly done.
	Resumed bool
	// Approved is true if a person approved this very step.
	Approved bool
	// HoldReason is what they were asked about, where the Spec does not say.
	HoldReason string
	Trajectory []ToolCall
}

// Input is the outcome of a direct prerequisite.
type Input struct {
	ID     string          `json:"id"`
	Title  string          `json:"title"`
	Result string          `json:"result,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
}

// Take claims the step named, else one that the agent holds, else the first
// that is ready. With nothing to take it returns no brief and no error.
func (p *Plan) Take(call Call, stepID string, takeOver bool) (*Brief, error) {
	if err := p.refuseIfClosed(); err != nil {
		return nil, err
	}
	if stepID == "" {
		s := p.first(func(s *Step) bool { return s.heldBy(call.Agent) })
		if s == nil {
			s = p.firstReady(call.Now)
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

func (s *Step) heldBy(agent string) bool { return s.Status == InProgress && s.Agent == agent }

func (p *Plan) first(match func(*Step) bool) *Step {
	if i := slices.IndexFunc(p.Steps, match); i >= 0 {
		return p.Steps[i]
	}
	return nil
}

func (p *Plan) firstReady(now time.Time) *Step {
	return p.first(func(s *Step) bool { return p.ready(s, now) })
}

// obstacles says why the agent may neither take nor report a step.
func (p *Plan) obstacles(call Call, s *Step, takeOver bool) Refusal {
	advice := func() string { return p.Overview(call.Now).Advice(call.Agent) }
	switch s.Status {
	case Completed:
		return Refuse(StepCompleted, at(s), "It is already completed; update_plan can reopen it. %s Its result: %s", advice(), p.quoteResult(s))
	case Skipped:
		return Refuse(StepSkipped, at(s), "It was skipped; update_plan can reopen it. %s", advice())
	case Blocked:
		return Refuse(StepBlocked, at(s), "It is blocked. Call update_plan with plan_id, explanation and changes that edit, reopen or skip it.")
	case InProgress:
		if s.Agent != call.Agent && s.leased(call.Now) && !takeOver {
			return Refuse(StepHeld, at(s), "It is held by %s until %s. Pass take_over true only if that agent has stopped. %s",
				s.holder(), s.LeaseUntil.Format(time.RFC3339), advice())
		}
		return nil
	}
	var problems Refusal
	if unmet := slices.DeleteFunc(slices.Clone(s.DependsOn), p.completed); len(unmet) > 0 {
		problems.Add(PrerequisiteUnmet, at(s), "It must wait: %s not completed. %s", stepsAre(unmet), advice())
	}
	if p.awaitsPlanApproval(s) {
		problems.Add(ApprovalRequired, at(s), "It is not approved: the plan waits for a person. Do not do the step; %s, then %s.", askToApprove(p.ID, ""), retake(call))
	} else if s.Status == NeedsApproval {
		problems.Add(ApprovalRequired, at(s), "It is not approved. Do not do it; %s, then %s.", askToApprove(p.ID, s.ID), retake(call))
	}
	return problems
}

func retake(call Call) string { return callExecute(call.Agent, "plan_id", "step_id") }

func (p *Plan) quoteResult(s *Step) string {
	const most = 2000
	result := p.Work(s).Result
	if len(result) <= most {
		return result
	}
	return fmt.Sprintf("%s…[cut: get_plan with plan_id and step_id %s returns the rest]", text.Prefix(result, most), text.Quote(s.ID))
}

func (p *Plan) claim(call Call, s *Step, byName bool) *Brief {
	resumed := s.Status == InProgress
	if !s.heldBy(call.Agent) {
		from := ""
		if resumed {
			from = "Taken over from " + s.holder() + "."
		}
		s.Status, s.Agent = InProgress, call.Agent
		s.Claim++
		s.Epoch++
		s.set(released|revised, false)
		p.record(call, "taken", s, from)
	}
	s.set(takenByName, byName)
	s.LeaseUntil = call.Now.Add(call.Lease)
	p.touch(call)
	brief := p.brief(s)
	brief.Resumed = resumed
	return brief
}

func (p *Plan) brief(s *Step) *Brief {
	work := p.Work(s)
	return &Brief{
		ID: s.ID, Spec: p.Spec(s), DependsOn: s.DependsOn, Claim: s.Claim, Inputs: p.inputs(s),
		Failures: work.Failures, PreviousResult: work.PreviousResult, Explanation: work.Explanation,
		Approved: s.has(approved), HoldReason: work.HoldReason, Trajectory: work.Trajectory,
	}
}

func (p *Plan) inputs(s *Step) []Input {
	var inputs []Input
	for _, id := range s.DependsOn {
		prerequisite := p.byID[id]
		work := p.Work(prerequisite)
		inputs = append(inputs, Input{ID: id, Title: p.Spec(prerequisite).Title, Result: work.Result, Output: work.Output})
	}
	return inputs
}

// RecordToolCall adds a call to the trajectory of a step that the agent holds,
// or ends the one at index. A negative index adds. It renews the lease, and
// returns the call's index.
func (p *Plan) RecordToolCall(call Call, stepID string, index int, tool ToolCall) (int, error) {
	s, err := p.Find(stepID)
	if err != nil {
		return 0, err
	}
	current := s.heldBy(call.Agent) && s.Claim == tool.Claim && !p.State.Closed()
	work := p.editWork(s)
	switch {
	case index >= len(work.Trajectory):
		return 0, Refuse(InvalidArguments, at(s), "It has no tool call %d.", index)
	case index >= 0:
		// What a tool did is kept even if the step has changed hands since.
		tool.Began, tool.Ended = work.Trajectory[index].Began, call.Now
		work.Trajectory[index] = tool
	case !current:
		return 0, Refuse(StaleClaim, at(s), "Claim %d has ended, so no tool may be called under it.", tool.Claim)
	default:
		index, tool.Began = len(work.Trajectory), call.Now
		work.Trajectory = append(work.Trajectory, tool)
	}
	if current {
		s.LeaseUntil = call.Now.Add(call.Lease)
	}
	p.touch(call)
	return index, nil
}

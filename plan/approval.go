package plan

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Hold is a question for a person, with all that they need to see.
type Hold struct {
	PlanID string   `json:"plan_id"`
	Kind   HoldKind `json:"kind"`
	// StepID is empty when the question is about the plan as a whole.
	StepID string `json:"step_id,omitempty"`
	// Token changes when what is shown does.
	Token       string     `json:"token"`
	Goal        string     `json:"goal"`
	Constraints string     `json:"constraints,omitempty"`
	Steps       []HeldStep `json:"steps"`
	Exhibits    []Exhibit  `json:"exhibits,omitempty"`

	// findings are those that a yes accepts.
	findings Findings
}

// HoldKind says what a Hold asks.
type HoldKind string

// The kinds of hold. One on a plan also covers the findings that count.
const (
	HoldOnPlan     HoldKind = "plan"     // may the plan, or its latest revisions, go ahead?
	HoldOnStep     HoldKind = "step"     // may this step?
	HoldOnFindings HoldKind = "findings" // may the plan be completed in spite of these?
	HoldOnReview   HoldKind = "review"   // is the reviewer to be overruled?
)

// HeldStep is a step as a person is shown it.
type HeldStep struct {
	ID     string `json:"id"`
	Parent string `json:"parent,omitempty"`
	Spec
	DependsOn []string `json:"depends_on"`
	Reason    string   `json:"reason,omitempty"`
	Inputs    []Input  `json:"inputs,omitempty"`
}

// Decision is a person's answer to a Hold, whose StepID and Token it repeats.
type Decision struct {
	StepID  string
	Token   string
	Approve bool
	Reason  string
}

// Hold returns the question about a step, or with no id about the plan. It
// returns neither a hold nor an error if a person has already said yes.
func (p *Plan) Hold(stepID string) (*Hold, error) {
	if p.State == StatePartial && p.findingsToDecide(stepID) != nil {
		return p.newHold(HoldOnFindings, stepID, nil), nil
	}
	if err := p.refuseIfClosed(); err != nil {
		return nil, err
	}
	if stepID == "" {
		return p.planHold()
	}
	s, err := p.Find(stepID)
	switch {
	case err != nil:
		return nil, err
	case p.Approval && !p.Approved:
		return nil, Refuse(ApprovalRequired, at(s), "The plan itself must be decided first.").
			Advise(remedy.DecidePlanFirst{PlanID: p.ID})
	case s.Status == NeedsApproval:
		parts := slices.DeleteFunc(s.descendants(), (*Step).skipped)
		hold := p.newHold(HoldOnStep, s.ID, append([]*Step{s}, parts...))
		hold.Steps[0].Inputs = p.inputsFrom(p.waitsFor(s), p.Dir)
		return hold, nil
	case p.CanOverrule(s.ID):
		return p.reviewHold(s.ID), nil
	case p.findingsToDecide(s.ID) != nil:
		return p.newHold(HoldOnFindings, s.ID, nil), nil
	case s.has(approved):
		return nil, nil
	case s.ancestor(func(a *Step) bool { return a.Status == NeedsApproval }) != nil:
		return nil, Refuse(ApprovalRequired, at(s), "It is part of step %s, which must be decided first.",
			text.Quote(s.ancestor(p.awaitsApproval).ID))
	case s.Status == Pending && p.awaitsApproval(s):
		return nil, Refuse(PrerequisiteUnmet, at(s), "An approval covers the step's inputs, so it can be decided only when its prerequisites are completed.")
	}
	return nil, Refuse(InvalidArguments, at(s), "It is %s, and does not wait for approval.", s.Status)
}

// HoldBefore returns what a person must decide next for a step to start, or
// with no id for the first held step. It is nil if nothing can be decided now.
func (p *Plan) HoldBefore(stepID string) *Hold {
	if stepID == "" && (p.Held == 0 || p.State == StateReadyToAggregate) && p.closingWaits() {
		hold, _ := p.planHold()
		return hold
	}
	s := p.byID[stepID]
	if stepID == "" {
		s = p.first(func(s *Step) bool { return s.Status == NeedsApproval })
	}
	if s == nil {
		return nil
	}
	if holder := s.ancestor(p.awaitsApproval); holder != nil {
		s = holder
	}
	if stepID = s.ID; p.awaitsPlanApproval(s) {
		stepID = ""
	}
	if hold, _ := p.Hold(stepID); hold != nil && hold.Kind != HoldOnFindings && hold.Kind != HoldOnReview {
		return hold
	}
	return nil
}

func (p *Plan) planHold() (*Hold, error) {
	var covered, held []*Step
	for _, s := range p.Steps {
		if (s.Status == Pending || s.Status == NeedsApproval) && p.awaitsPlanApproval(s) {
			covered = append(covered, s)
		}
		if s.Status == NeedsApproval {
			held = append(held, s)
		}
	}
	switch {
	case covered != nil:
		return p.newHold(HoldOnPlan, "", covered), nil
	case p.finishedUnapproved():
		return p.newHold(HoldOnPlan, "", p.standing()), nil
	case len(p.Difference().Files) == 0 && p.CanOverrule(""):
		return p.reviewHold(""), nil
	case len(p.Difference().Files) > 0, (p.Approved || held == nil) && p.findingsToDecide("") != nil:
		return p.newHold(HoldOnFindings, "", nil), nil
	case p.Approved:
		// Never a step's own gate: approving a plan twice must not pass one.
		return nil, nil
	case len(held) == 1:
		return p.Hold(held[0].ID)
	case held != nil:
		return nil, Refuse(InvalidArguments, "", "Name the step: %s held.", remedy.StepsAre(idsOf(held)))
	}
	return nil, Refuse(InvalidArguments, "", "Nothing in this plan waits for approval.")
}

func (p *Plan) newHold(kind HoldKind, stepID string, steps []*Step) *Hold {
	charter := p.Charter()
	hold := &Hold{
		PlanID: p.ID, Kind: kind, StepID: stepID, Goal: charter.Goal, Constraints: charter.Constraints,
		Steps: []HeldStep{},
	}
	epochs := make([]int, len(steps))
	for i, s := range steps {
		epochs[i] = s.Epoch
		hold.Steps = append(hold.Steps, HeldStep{
			ID: s.ID, Parent: s.Parent, Spec: p.Spec(s), DependsOn: s.DependsOn, Reason: p.Work(s).HoldReason(),
		})
	}
	hold.findings = p.findingsToDecide(stepID)
	if stepID == "" {
		hold.Exhibits = slices.Concat(p.revisionExhibits(nil), p.differenceExhibits())
	} else if kind == HoldOnStep {
		hold.Exhibits = slices.Concat(p.revisionExhibits(steps[0]), p.callToApprove(stepID))
	}
	hold.Exhibits = slices.Concat(hold.Exhibits, p.findingExhibits(hold.findings), p.beside)
	var inputs []int
	if kind == HoldOnStep {
		for _, id := range p.prerequisites(steps[0]) {
			inputs = append(inputs, p.byID[id].Epoch)
		}
	}
	hold.Token = digest(hold, epochs, inputs)
	return hold
}

// Decide applies a person's decision, if what they were shown still stands. It
// reports false if the matter had already been approved.
func (p *Plan) Decide(call Call, d Decision) (bool, error) {
	hold, err := p.Hold(d.StepID)
	switch {
	case err != nil:
		return false, err
	case hold == nil && d.Approve:
		return false, nil
	case hold == nil:
		return false, Refuse(InvalidArguments, "", "It has already been approved, and no longer waits for a decision.")
	case hold.Token != d.Token:
		return false, Refuse(StaleRevision, "", "It has changed since it was shown. Look at it again before you decide.")
	case hold.Kind == HoldOnReview:
		p.decideReview(call, d, hold.StepID)
		return true, nil
	}
	kind := EventDenied
	if d.Approve {
		kind = EventApproved
	}
	p.record(call, kind, p.byID[hold.StepID], d.Reason)
	p.tellDecision(call, d, hold.StepID)
	if hold.StepID == "" {
		p.decideDifference(call, d)
	}
	if d.Approve {
		if p.acceptFindings(call, hold.findings); hold.Kind == HoldOnPlan {
			p.confirmCharter()
		}
	} else if hold.Kind == HoldOnFindings && hold.findings != nil {
		p.sendBackFindings(call, hold.findings, d.Reason)
	}
	var reasons copies
	for _, held := range hold.Steps {
		s := p.byID[held.ID]
		switch {
		case d.Approve:
			s.set(amended, false)
			s.set(agreed, p.Approval)
			p.confirmWording(s)
			if hold.StepID == s.ID {
				s.set(approved, true)
				p.endWatch(s)
			}
			if _, wasDenied := p.Work(s).cause(causeDenied); wasDenied && (s.has(approved) || !s.has(gated)) {
				p.editWork(s).dropCauses(causeDenied)
			}
		case hold.StepID != "" && hold.StepID != s.ID: // a sub-step, which its denied parent holds
		case p.Approved || s.Status == NeedsApproval:
			// In a plan that was never approved only the first steps are blocked, since the rest wait for those.
			p.deny(call, s, reasons.of(d.Reason, p.Revision))
			s.set(deniedWithPlan, hold.StepID == "")
			s.set(watched, s.has(watched) || hold.StepID != "")
		}
	}
	p.Approved = p.Approved || p.Approval && d.Approve && len(hold.Steps) > 0
	p.settle()
	return true, nil
}

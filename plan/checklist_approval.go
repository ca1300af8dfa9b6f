package plan

import (
	"slices"

	"github.com/planstep/planstep/plan/remedy"
)

// This file is for a checklist under its owner's rules.

// asApproved returns the list without the ticks that must wait for a person: those from the first item
// that is new, reworded or not approved. It also returns that item's step, if it has one and ticks were taken off.
// Cancelling waits for nobody: the findings judge it.
func (p *Plan) asApproved(c Checklist, matched []*Step) (allowed Checklist, waiting *Step) {
	if !p.Approval {
		return c, nil
	}
	c.Items = slices.Clone(c.Items)
	restated := c.Restates(p.Charter())
	for i, s := range matched {
		reworded := s != nil && p.Spec(s).Title != c.Items[i].Step
		free := s != nil && !p.awaitsApproval(s) && !restated && s.Status != Blocked
		if c.Items[i].Status == Skipped || s != nil && !reworded && (s.Status == Completed || free) {
			continue
		}
		if c.Items[i].Status != Pending {
			waiting = s
		}
		for later, item := range c.Items[i:] {
			if item.Status != Skipped {
				c.Items[i+later].Status = Pending
			}
		}
		break
	}
	return c, waiting
}

// listed is a step's status as a checklist has it.
func (s *Step) listed() Status {
	if s.Status == NeedsApproval || s.Status == NeedsInput {
		return Pending
	}
	return s.Status
}

// refuseTick is for a list whose only news is a tick on a step that waits for a person.
func (p *Plan) refuseTick(s *Step) Refusal {
	return Refuse(ApprovalRequired, at(s), "It is not approved, so it cannot be started or ticked.").
		Advise(remedy.ApproveChecklist{PlanID: p.ID})
}

// refuseIfDenied tells of a denial to an agent that sends the denied item again as it was.
func (p *Plan) refuseIfDenied(c Checklist, matched []*Step) Refusal {
	for i, s := range matched {
		if !p.Approval || s == nil || s.Status != Blocked || p.Spec(s).Title != c.Items[i].Step || c.Explanation != "" {
			continue
		}
		if failures := p.Work(s).Failures; len(failures) > 0 && c.Items[i].Status != Skipped {
			return Refuse(StepBlocked, at(s), "It is blocked.").
				adviseAndQuote(remedy.ChangeChecklist{}, failures[len(failures)-1].Result)
		}
	}
	return nil
}

// CloseChecklist closes a finished checklist that was left open for its owner's rules. It reports false for a repeat.
func (p *Plan) CloseChecklist(call Call, c Checklist) (bool, error) {
	if p.State.Closed() && p.State != StateAbandoned {
		return false, nil
	}
	if err := p.refuseIfClosed(); err != nil {
		return false, err
	}
	if err := p.Aggregable(call.Now, false); err != nil {
		return false, err
	}
	p.Fingerprint = c.Fingerprint()
	p.close()
	p.record(call, EventCompleted, nil, "")
	return true, nil
}

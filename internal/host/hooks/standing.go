package hooks

import (
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
)

// standing is one of the conversation's plans, as the store has it.
type standing struct {
	owned    *ownedPlan
	header   plan.Header
	overview plan.Overview
	// inHand are the conversation's claims that still hold, the latest first.
	inHand []claim
	// allowed are the tools of those of their steps that a person approved.
	allowed []string
	// unheard are the messages that the calling agent has yet to get.
	unheard []plan.Message
}

// standings reads the conversation's plans, and lets go of those that are gone, or closed with nothing left to tell.
func (h *hook) standings() (plans []standing) {
	for _, owned := range slices.Clone(h.known.Plans) {
		was, heard := *owned, owned.heardBy(h.subagent)
		s, ok := ask(h, func(e *engine.Engine) (s standing, err error) {
			err = e.ViewAs(h.ctx, was.ID, was.Agent, func(p *plan.Plan, call plan.Call) error {
				s = standing{header: p.Header, overview: p.Overview(call.Now), unheard: p.MessagesAfter(heard)}
				s.noteClaims(p, was.Claims)
				return nil
			})
			return s, unlessUnknown(err)
		})
		switch {
		case !ok:
			return nil
		case s.header.ID == "", s.header.State.Closed() && len(s.unheard) == 0:
			h.known.Plans = slices.DeleteFunc(h.known.Plans, func(p *ownedPlan) bool { return p == owned })
		default:
			s.owned, owned.Claims = owned, s.inHand
			plans = append(plans, s)
		}
	}
	return plans
}

func (s *standing) noteClaims(p *plan.Plan, claims []claim) {
	for _, c := range claims {
		step := p.Step(c.StepID)
		if step == nil || step.Status != plan.InProgress || step.Claim != c.Number || p.State.Closed() {
			continue
		}
		s.inHand = append(s.inHand, c)
		for ; step != nil; step = p.Step(step.Parent) { // approving a step covers its sub-steps
			if step.Approved() {
				s.allowed = append(s.allowed, p.Spec(step).Tools...)
			}
		}
	}
}

func (s standing) awaitsPerson() bool { return s.header.Held > 0 || s.overview.PlanHeld }

// awaitsApproval is true if the plan as a whole waits, and has left the conversation no step to work on.
// A finished plan that waits for changed protected files does not count, since the agent may put them back.
func (s standing) awaitsApproval() bool {
	onlyClosing := s.header.State == plan.StateReadyToAggregate && (s.header.Approved || !s.header.Approval)
	return s.overview.PlanHeld && len(s.inHand) == 0 && !onlyClosing
}

func unlessUnknown(err error) error {
	if plan.Problems(err).Has(plan.UnknownPlan) {
		return nil
	}
	return err
}

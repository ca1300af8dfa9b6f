package tools

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// withPlanApproval is withApproval for a call on a plan as a whole: an answer, or a checklist.
// A checklist may learn its plan only from try, which then sets c.planID.
func (c *call) withPlanApproval(ctx context.Context, try func() error) error {
	answered, named := c.hasAnswer(), c.planID != ""
	if answered && named {
		_ = c.forms().ApplyAnswer(ctx, c.request, c.planID) // an answer that is not stored leaves the refusal in place
	}
	err := try()
	if answered && !named && plan.Problems(err).Has(plan.ApprovalRequired) {
		_ = c.forms().ApplyAnswer(ctx, c.request, c.planID)
		err = try()
	}
	// While a check fails too, it is not yet worth a person's time.
	if problems := plan.Problems(err); len(problems) != 1 || !problems.Has(plan.ApprovalRequired) {
		return err
	} else if !c.forms().CanAsk(ctx) || answered {
		// Calls that joined one job share its refusal.
		return c.announceRefusal(ctx, validate.ExecuteArgs{PlanID: c.planID}, plan.Refusal{problems[0]})
	}
	switch f := c.forms().On(ctx, c.planID, ""); {
	case f == nil:
	case server.IsModernRequest(ctx):
		return c.forms().Ask(ctx, f)
	default:
		select {
		case <-c.forms().Open(ctx, f).Ended:
			return try()
		case <-time.After(time.Until(c.deadline())):
		case <-c.cancellable.Done():
		}
	}
	return err
}

// awaitChecklist is the sentence for a checklist with items that wait for a person.
func (c *call) awaitChecklist(ctx context.Context, planID string) string {
	sentence := advice.AwaitChecklist(planID)
	if c.forms().CanAsk(ctx) {
		return advice.WithClause(sentence, advice.DecideOnTick)
	}
	return advice.WithClause(sentence, c.announceElsewhere(ctx, planID, ""))
}

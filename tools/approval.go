package tools

import (
	"cmp"
	"context"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/forms"
	"github.com/planstep/planstep/validate"
)

// mover is a take or a report.
type mover func(context.Context, validate.ExecuteArgs) (engine.Turn, error)

func (c *call) forms() forms.Asker { return forms.Asker{Engine: c.Engine} }

// hasAnswer reports whether the call comes with a form that its user has filled in.
func (c *call) hasAnswer() bool {
	return c.request.Params.RequestState != "" || c.request.Params.InputResponses != nil
}

// withApproval makes a move. If a person is all that stands in its way and the host
// can ask its user, it asks once, and then makes the move again.
func (c *call) withApproval(ctx context.Context, args validate.ExecuteArgs, move mover) (engine.Turn, error) {
	answered := c.hasAnswer()
	if answered && !c.answerApplied {
		c.answerApplied, c.formRefusal = true, c.forms().ApplyAnswer(ctx, c.request, args.PlanID)
	}
	turn, err := move(ctx, args)
	refused := plan.Problems(err).Has(plan.ApprovalRequired)
	if !refused && (err != nil || args.Status != "" || turn.Next != nil || len(turn.Held)+len(turn.Asking) == 0) {
		return turn, err
	}
	if !c.forms().CanAsk(ctx) || answered {
		return turn, c.announceRefusal(ctx, args, err)
	}
	f := c.forms().On(ctx, args.PlanID, args.StepID)
	switch {
	case f == nil:
		return turn, err
	case server.IsModernRequest(ctx):
		return turn, c.forms().Ask(ctx, f)
	}
	shown := c.forms().Open(ctx, f)
	if args.Wait && args.Status == "" {
		return turn, err // the wait that follows ends for more than the form
	}
	select {
	case <-shown.Ended:
		c.formRefusal = shown.Refusal
		return move(ctx, args)
	case <-time.After(time.Until(c.deadline())):
	case <-c.cancellable.Done():
	}
	return turn, err
}

func (c *call) canSettleInChat(ctx context.Context) bool {
	return c.HasChatView != nil && c.HasChatView(ctx) && c.Engine.Require(engine.Approver) == nil
}

// announceHold makes sure that a person can learn of a hold, and returns a remark on how.
func (c *call) announceHold(ctx context.Context, o plan.Overview) string {
	switch {
	case plan.Problems(c.formRefusal) != nil:
		return advice.FormNotStored(plan.Problems(c.formRefusal)[0].Message)
	case len(o.Held) == 0 && len(o.Asking) > 0 && c.forms().CanAsk(ctx):
		return advice.AnswerInHost
	case len(o.Held) == 0 && len(o.Asking) > 0 && (c.canSettleInChat(ctx) || c.Settings.HTTP != "" && c.Settings.SignIn()):
		return c.announceElsewhere(ctx, o.PlanID, "")
	case len(o.Held) == 0:
		return ""
	case c.forms().CanAsk(ctx):
		return advice.DecideInHost
	}
	return c.announceElsewhere(ctx, o.PlanID, "")
}

func (c *call) announceRefusal(ctx context.Context, args validate.ExecuteArgs, err error) error {
	if refusal := plan.Problems(err); refusal != nil && !c.forms().CanAsk(ctx) {
		last := &refusal[len(refusal)-1]
		last.Message = advice.WithClause(last.Message, c.announceElsewhere(ctx, args.PlanID, args.StepID))
	}
	return err
}

// announceElsewhere is for a host that cannot ask. Its remark says where else a person can decide.
func (c *call) announceElsewhere(ctx context.Context, planID, stepID string) string {
	if c.canSettleInChat(ctx) {
		return advice.SettleInChatView
	}
	if c.Settings.HTTP != "" && c.Settings.SignIn() {
		return advice.DecideOnServer(cmp.Or(c.Settings.PublicURL, "URL"))
	}
	if c.ShowHold != nil {
		// A tab is opened for each token, so this hold leaves out the files, which change as the agent works.
		var hold *plan.Hold
		_ = c.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
			hold = p.HoldBefore(stepID)
			return nil
		})
		if hold != nil && c.ShowHold(hold) {
			return advice.DecideInOpenedTab
		}
	}
	return ""
}

package tools

import (
	"cmp"
	"context"
	"crypto/hmac"
	"encoding/json"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

const (
	questionID = "approval"
	// questionLife bounds how long after it was asked an answer counts.
	questionLife = time.Hour
)

// question ends a call by asking the host to put a question to its user, and to call again with the answer.
type question struct{ result *mcp.CallToolResult }

func (question) Error() string { return "a person's answer is needed" }

// asked travels with a question and comes back with its answer. It is signed,
// because a client can send an answer that nobody asked for.
type asked struct {
	subject
	Expires   int64  `json:"expires"`
	Signature string `json:"signature"`
}

// mover is a take or a report.
type mover func(context.Context, validate.ExecuteArgs) (engine.Turn, error)

// withApproval makes a move. If a person is all that stands in its way and the host
// can ask its user, it asks once, and then makes the move again.
func (c *call) withApproval(ctx context.Context, args validate.ExecuteArgs, move mover) (engine.Turn, error) {
	answered := c.request.Params.RequestState != "" || c.request.Params.InputResponses != nil
	if answered && !c.answerApplied {
		c.answerApplied, c.formRefusal = true, c.applyAnswer(ctx, args.PlanID)
	}
	turn, err := move(ctx, args)
	refused := plan.Problems(err).Has(plan.ApprovalRequired)
	if !refused && (err != nil || args.Status != "" || turn.Next != nil || len(turn.Held)+len(turn.Asking) == 0) {
		return turn, err
	}
	if !c.canAsk(ctx) || answered {
		return turn, c.announceRefusal(ctx, args, err)
	}
	f := c.formOn(ctx, args.PlanID, args.StepID)
	switch {
	case f == nil:
		return turn, err
	case server.IsModernRequest(ctx):
		return turn, c.ask(ctx, f)
	}
	shown := c.open(ctx, f)
	if args.Wait && args.Status == "" {
		return turn, err // the wait that follows ends for more than the form
	}
	select {
	case <-shown.ended:
		c.formRefusal = shown.refusal
		return move(ctx, args)
	case <-time.After(time.Until(c.deadline())):
	case <-c.cancellable.Done():
	}
	return turn, err
}

// holdOn returns what must be decided before a step can start, or with no id the first held one.
func (c *call) holdOn(ctx context.Context, planID, stepID string) (hold *plan.Hold) {
	// Without a hold the call goes on to say that the step is not approved.
	hold, _ = c.Engine.HoldBefore(ctx, planID, stepID)
	return hold
}

// canAsk reports whether this caller's host can show a form, to someone who may approve.
func (c *call) canAsk(ctx context.Context) bool {
	var declared *mcp.ElicitationCapability
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		declared = info.ClientCapabilities.Elicitation
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok && session.SessionID() != "" {
		// With no session, an older client's answer has no way back to this call.
		declared = session.GetClientCapabilities().Elicitation
	}
	return declared != nil && (declared.Form != nil || declared.URL == nil) && c.Engine.Require(engine.Approver) == nil
}

func (c *call) canSettleInChat(ctx context.Context) bool {
	return c.HasChatView != nil && c.HasChatView(ctx) && c.Engine.Require(engine.Approver) == nil
}

func (c *call) ask(ctx context.Context, f *form) (err error) {
	state := asked{subject: f.subject, Expires: time.Now().Add(questionLife).Unix()}
	if state.Signature, err = c.sign(ctx, f.PlanID, state); err != nil {
		return err
	}
	return question{server.NewInputRequestBuilder(string(text.JSON(state))).Elicit(questionID, f.params).ToolResult()}
}

func (c *call) sign(ctx context.Context, planID string, state asked) (string, error) {
	state.Signature = ""
	return c.Engine.Sign(ctx, planID, string(text.JSON(state))+c.Engine.Principal().Name)
}

// applyAnswer ignores an answer that was never asked for, and returns the refusal of one that was.
func (c *call) applyAnswer(ctx context.Context, planID string) error {
	var state asked
	fresh := json.Unmarshal([]byte(c.request.Params.RequestState), &state) == nil && time.Now().Unix() <= state.Expires
	if !fresh {
		return nil
	}
	signature, err := c.sign(ctx, planID, state)
	if err != nil || !hmac.Equal([]byte(signature), []byte(state.Signature)) {
		return err
	}
	return c.settle(ctx, state.subject, server.ElicitationResponse(c.request.Params.InputResponses, questionID))
}

// announceHold makes sure that a person can learn of a hold, and returns a remark on how.
func (c *call) announceHold(ctx context.Context, o plan.Overview) string {
	switch {
	case plan.Problems(c.formRefusal) != nil:
		return advice.FormNotStored(plan.Problems(c.formRefusal)[0].Message)
	case len(o.Held) == 0 && len(o.Asking) > 0 && c.canAsk(ctx):
		return advice.AnswerInHost
	case len(o.Held) == 0 && len(o.Asking) > 0 && (c.canSettleInChat(ctx) || c.Settings.HTTP != "" && c.Settings.SignIn()):
		return c.announceElsewhere(ctx, o.PlanID, "")
	case len(o.Held) == 0:
		return ""
	case c.canAsk(ctx):
		return advice.DecideInHost
	}
	return c.announceElsewhere(ctx, o.PlanID, "")
}

func (c *call) announceRefusal(ctx context.Context, args validate.ExecuteArgs, err error) error {
	if refusal := plan.Problems(err); refusal != nil && !c.canAsk(ctx) {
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

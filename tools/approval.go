package tools

import (
	"cmp"
	"context"
	"crypto/hmac"
	"encoding/json"
	"fmt"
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
	StepID    string `json:"step_id"`
	Token     string `json:"token"`
	Expires   int64  `json:"expires"`
	Signature string `json:"signature"`
}

// withApproval makes a move. If a hold is all that stands in its way and the host
// can ask its user, it asks once, and on a yes makes the move again.
func (c *call) withApproval(ctx context.Context, args validate.ExecuteArgs, move func(context.Context, validate.ExecuteArgs) (engine.Turn, error)) (engine.Turn, error) {
	answered := c.request.Params.RequestState != "" || c.request.Params.InputResponses != nil
	if answered {
		c.applyAnswer(ctx, args.PlanID)
	}
	turn, err := move(ctx, args)
	refused := plan.Problems(err).Has(plan.ApprovalRequired)
	if !refused && (err != nil || args.Status != "" || turn.Next != nil || len(turn.Held) == 0) {
		return turn, err
	}
	if !c.canAsk(ctx) || answered {
		return turn, c.announceRefusal(ctx, args, err)
	}
	hold := c.holdOn(ctx, args.PlanID, args.StepID)
	switch {
	case hold == nil:
	case server.IsModernRequest(ctx):
		return turn, c.ask(ctx, hold)
	case c.askAndWait(ctx, hold):
		return move(ctx, args)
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
	return declared != nil && (declared.Form != nil || declared.URL == nil) && c.Engine.Require(ctx, engine.Approver) == nil
}

func form(hold *plan.Hold) mcp.ElicitationParams {
	what := "this plan"
	if hold.StepID != "" {
		what = "this step"
	}
	return mcp.ElicitationParams{
		Message: fmt.Sprintf("May the agent go ahead with %s?\n\n%s", what, hold),
		// A host that accepts by itself sends no true, and so approves nothing.
		RequestedSchema: json.RawMessage(`{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve"}},"required":["approve"]}`),
	}
}

func (c *call) ask(ctx context.Context, hold *plan.Hold) (err error) {
	state := asked{StepID: hold.StepID, Token: hold.Token, Expires: time.Now().Add(questionLife).Unix()}
	if state.Signature, err = c.sign(ctx, hold.PlanID, state); err != nil {
		return err
	}
	return question{server.NewInputRequestBuilder(string(text.JSON(state))).Elicit(questionID, form(hold)).ToolResult()}
}

func (c *call) sign(ctx context.Context, planID string, state asked) (string, error) {
	state.Signature = ""
	return c.Engine.Sign(ctx, planID, string(text.JSON(state))+c.Engine.Principal(ctx).Name)
}

func (c *call) applyAnswer(ctx context.Context, planID string) {
	var state asked
	if json.Unmarshal([]byte(c.request.Params.RequestState), &state) != nil || time.Now().Unix() > state.Expires {
		return
	}
	if signature, err := c.sign(ctx, planID, state); err == nil && hmac.Equal([]byte(signature), []byte(state.Signature)) {
		c.approveOn(ctx, server.ElicitationResponse(c.request.Params.InputResponses, questionID), planID, state.StepID, state.Token)
	}
}

// askAndWait asks a client from before 2026-07-28, which answers during the call.
func (c *call) askAndWait(ctx context.Context, hold *plan.Hold) bool {
	waiting, cancel := context.WithTimeout(ctx, c.Engine.Patience)
	defer cancel()
	answer, err := server.ServerFromContext(ctx).RequestElicitation(waiting, mcp.ElicitationRequest{
		Request: mcp.Request{Method: string(mcp.MethodElicitationCreate)}, Params: form(hold),
	})
	return err == nil && c.approveOn(ctx, answer, hold.PlanID, hold.StepID, hold.Token)
}

// approveOn approves on a plain yes. Anything else leaves the step held.
func (c *call) approveOn(ctx context.Context, answer *mcp.ElicitationResult, planID, stepID, token string) bool {
	if answer == nil || answer.Action != mcp.ElicitationResponseActionAccept {
		return false
	}
	if content, _ := answer.Content.(map[string]any); content["approve"] != true {
		return false
	}
	_, err := c.Engine.Decide(ctx, planID, plan.Decision{StepID: stepID, Token: token, Approve: true}, "in the host")
	return err == nil
}

// announceHold makes sure that a person can learn of a hold, and returns a remark on how.
func (c *call) announceHold(ctx context.Context, o plan.Overview) string {
	switch {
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
	if c.Settings.HTTP != "" && c.Settings.SignIn() {
		return advice.DecideOnServer(cmp.Or(c.Settings.PublicURL, "URL"))
	}
	if c.ShowHold != nil {
		if hold := c.holdOn(ctx, planID, stepID); hold != nil && c.ShowHold(hold) {
			return advice.DecideInOpenedTab
		}
	}
	return ""
}

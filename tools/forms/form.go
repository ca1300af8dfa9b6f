// Package forms puts a hold or an agent's question to the user of a host, and applies what they fill in.
package forms

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Asker puts forms before the user of an engine's caller.
type Asker struct{ Engine *engine.Engine }

// CanAsk reports whether this caller's host can show a form, to someone who may approve.
func (a Asker) CanAsk(ctx context.Context) bool {
	var declared *mcp.ElicitationCapability
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		declared = info.ClientCapabilities.Elicitation
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok &&
		session.SessionID() != "" {
		// With no session, an older client's answer has no way back to this call.
		declared = session.GetClientCapabilities().Elicitation
	}
	return declared != nil && (declared.Form != nil || declared.URL == nil) && a.Engine.Require(engine.Approver) == nil
}

// Form is a hold or an agent's question, as a host puts it to its user.
type Form struct {
	subject
	params mcp.ElicitationParams
}

// subject is what a form is about, as it was shown.
type subject struct {
	PlanID string `json:"plan_id"`
	StepID string `json:"step_id"`
	Token  string `json:"token"`
	// Question is true if the form asks for an answer, and false if for a decision.
	Question bool `json:"question,omitempty"`
}

// A host that accepts by itself sends no true and no text, and so settles nothing.
const (
	decisionSchema = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve"},` +
		`"reason":{"type":"string","title":"Words for the agent: a condition, or why you deny it"}},` +
		`"required":["approve"]}`
	answerSchema = `{"type":"object","properties":{"answer":{"type":"string","title":"Answer"}},"required":["answer"]}`
)

// On returns what a person must settle before a step can start, or with no id before any can. It may be nil.
func (a Asker) On(ctx context.Context, planID, stepID string) *Form {
	// Without a hold the call goes on to say that the step is not approved.
	if hold, _ := a.Engine.HoldBefore(ctx, planID, stepID); hold != nil {
		return &Form{subject{PlanID: planID, StepID: hold.StepID, Token: hold.Token}, mcp.ElicitationParams{
			Message: headline(hold) + "\n\n" + hold.String(), RequestedSchema: json.RawMessage(decisionSchema),
		}}
	}
	return a.questionForm(ctx, planID, stepID)
}

func (a Asker) questionForm(ctx context.Context, planID, stepID string) (f *Form) {
	// Without a form the reply goes on to say how else to answer.
	_ = a.Engine.ViewAs(ctx, planID, "", func(p *plan.Plan, reader plan.Call) error {
		if asking := p.Overview(reader.Now).Asking; stepID == "" && asking != nil {
			stepID = asking[0]
		}
		q, err := p.Question(stepID)
		if err == nil {
			message := fmt.Sprintf("The agent asks about step %s (%s):\n%s",
				text.Line(q.StepID), oneLine(q.Title), text.Printable(strings.TrimSpace(q.Text)))
			f = &Form{subject{planID, q.StepID, q.Token, true}, mcp.ElicitationParams{
				Message: message, RequestedSchema: json.RawMessage(answerSchema),
			}}
		}
		return err
	})
	return f
}

// headline has at most three lines, which are all that some hosts show.
func headline(hold *plan.Hold) string {
	lines := []string{"Approve the plan: " + oneLine(hold.Goal)}
	if hold.StepID != "" {
		s := hold.Steps[0]
		lines[0] = fmt.Sprintf("Approve step %s: %s", text.Line(s.ID), oneLine(s.Title))
		for _, about := range []string{s.Reason, s.Details} {
			if about != "" {
				lines = append(lines, oneLine(about))
			}
		}
	} else if len(hold.Steps) > 0 {
		titles := make([]string, len(hold.Steps))
		for i, s := range hold.Steps {
			titles[i] = s.Title
		}
		lines = append(lines, text.Count(len(titles), "step")+": "+oneLine(strings.Join(titles, "; ")))
	}
	for _, exhibit := range hold.Exhibits {
		lines = append(lines, oneLine(exhibit.Title+": "+exhibit.Text))
	}
	return strings.Join(lines[:min(len(lines), 3)], "\n")
}

func oneLine(s string) string { return text.Clip(text.Line(text.Prefix(s, 2000)), 240) }

// settle applies what the user filled in: an answer, a plain yes, or a no with its reason.
// Anything else leaves the step waiting.
func (a Asker) settle(ctx context.Context, about subject, filled *mcp.ElicitationResult) (err error) {
	const via = "in the host"
	if filled == nil || filled.Action != mcp.ElicitationResponseActionAccept {
		return nil
	}
	content, _ := filled.Content.(map[string]any)
	answer, _ := content["answer"].(string)
	reason, _ := content["reason"].(string)
	switch approve := content["approve"]; {
	case about.Question && !text.Blank(answer):
		_, err = a.Engine.AnswerQuestion(ctx, about.PlanID, about.StepID, about.Token, answer, via)
	case !about.Question && (approve == true || approve == false && !text.Blank(reason)):
		_, err = a.Engine.Decide(ctx, about.PlanID, plan.Decision{
			StepID: about.StepID, Token: about.Token, Approve: approve == true,
			Reason: text.Clip(reason, validate.MaxTextBytes),
		}, via)
	}
	return err
}

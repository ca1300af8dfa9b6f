package forms

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/sys/text"
)

// A client from 2026-07-28 on is given a form in a call's result, and calls again with the answer.

const (
	questionID = "approval"
	// questionLife bounds how long after it was asked an answer counts.
	questionLife = time.Hour
)

// Question ends a call by asking the host to put a question to its user, and to call again with the answer.
type Question struct{ Result *mcp.CallToolResult }

func (Question) Error() string { return "a person's answer is needed" }

// asked travels with a question and comes back with its answer. It is signed,
// because a client can send an answer that nobody asked for.
type asked struct {
	subject
	Expires   int64  `json:"expires"`
	Signature string `json:"signature"`
}

// Ask returns the Question that ends the call.
func (a Asker) Ask(ctx context.Context, f *Form) (err error) {
	state := asked{subject: f.subject, Expires: time.Now().Add(questionLife).Unix()}
	if state.Signature, err = a.sign(ctx, f.PlanID, state); err != nil {
		return err
	}
	return Question{server.NewInputRequestBuilder(string(text.JSON(state))).Elicit(questionID, f.params).ToolResult()}
}

func (a Asker) sign(ctx context.Context, planID string, state asked) (string, error) {
	state.Signature = ""
	return a.Engine.Sign(ctx, planID, string(text.JSON(state))+a.Engine.Principal().Name)
}

// ApplyAnswer ignores an answer that was never asked for, and returns the refusal of one that was.
func (a Asker) ApplyAnswer(ctx context.Context, request mcp.CallToolRequest, planID string) error {
	var state asked
	fresh := json.Unmarshal([]byte(request.Params.RequestState), &state) == nil && time.Now().Unix() <= state.Expires
	if !fresh {
		return nil
	}
	signature, err := a.sign(ctx, planID, state)
	if err != nil || !hmac.Equal([]byte(signature), []byte(state.Signature)) {
		return err
	}
	return a.settle(ctx, state.subject, server.ElicitationResponse(request.Params.InputResponses, questionID))
}

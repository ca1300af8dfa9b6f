// Package tools is planstep's five MCP tools: their descriptions, handlers and
// replies. To embed them in a program, use package server.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/forms"
	"github.com/planstep/planstep/validate"
)

// call is one call of a tool.
type call struct {
	*app.App
	request mcp.CallToolRequest
	began   time.Time
	// cancellable is the request's own context, which ends only what would otherwise wait.
	cancellable context.Context
	// planID and agent say whose messages the reply or the refusal brings.
	planID, agent string
	delivering    *delivering
	// answerApplied is true once the call's form has been applied, and formRefusal says why that failed, if it did.
	answerApplied bool
	formRefusal   error
	// heard are the warnings about linked files so far.
	heard warnings
}

type tool struct {
	name, description string
	readOnly          bool
	// handle returns the reply as JSON.
	handle func(*call, context.Context, json.RawMessage) ([]byte, error)
}

var all = []tool{createPlan, executeStep, updatePlan, aggregate, getPlan}

// Definitions describes the tools to a host.
func Definitions(a *app.App) (definitions []mcp.Tool) {
	for _, t := range all {
		definition := mcp.NewToolWithRawSchema(t.name, t.description, validate.AdvertisedSchema(t.name, a.Has))
		definition.Annotations = t.annotations(a)
		// Claude Code would otherwise hide the tool behind a search.
		definition.Meta = mcp.NewMetaFromMap(map[string]any{"anthropic/alwaysLoad": true})
		definitions = append(definitions, definition)
	}
	return definitions
}

// Call answers a call of one of the Definitions, for the caller that the app acts for.
// A refusal is also returned as a value, since a result holds only its text.
func Call(ctx context.Context, a *app.App, request mcp.CallToolRequest) (*mcp.CallToolResult, plan.Refusal) {
	defer reportProgress(ctx, request)()
	t := all[slices.IndexFunc(all, func(t tool) bool { return t.name == request.Params.Name })]
	c := &call{request: request, began: time.Now(), cancellable: ctx}
	c.App = a.Through(a.Engine.ByTool().WithWarnings(c.heard.add))
	// A host that closes stdin may still be waiting for the reply. Package jobs heeds a cancellation.
	reply, err := t.handle(c, context.WithoutCancel(ctx), request.Params.RawArguments)
	if err != nil {
		return c.failure(ctx, err)
	}
	c.markDelivered(ctx)
	for _, warning := range slices.Backward(c.fileWarnings()) {
		reply = addWarning(reply, warning)
	}
	// Some hosts show the model only the text, and others only the structure.
	content := []mcp.Content{mcp.NewTextContent(string(reply))}
	return &mcp.CallToolResult{Content: content, RawStructuredContent: reply}, nil
}

// actAs names the plan and the agent that the call is about.
func (c *call) actAs(planID, agent string) {
	c.planID, c.agent, c.App = planID, agent, c.Through(c.Engine.AsAgent(agent))
}

func (c *call) failure(ctx context.Context, err error) (*mcp.CallToolResult, plan.Refusal) {
	if asked, ok := errors.AsType[forms.Question](err); ok {
		return asked.Result, nil
	}
	refusal := plan.Problems(err)
	if errors.Is(err, context.Canceled) {
		refusal = plan.Refuse(plan.StoreUnavailable, "",
			"The server is stopping, and did not finish this call. Make it again when the server is back.")
	} else if refusal == nil {
		refusal = plan.Refuse(plan.InternalError, "", "The call failed inside the server: %v.", err)
	}
	return mcp.NewToolResultError(c.refusalText(ctx, refusal)), refusal
}

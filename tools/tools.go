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
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/plan"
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
	// answerApplied is true once a form that came with the call has been, and formRefusal is why that failed.
	answerApplied bool
	formRefusal   error
	// fileWarnings returns what there is to say of linked files so far.
	fileWarnings func() []string
}

type tool struct {
	name, description string
	readOnly          bool
	// handle returns the reply as JSON.
	handle func(*call, context.Context, json.RawMessage) ([]byte, error)
}

// Register adds the tools to a server.
func Register(s *server.MCPServer, a *app.App) {
	for _, t := range []tool{createPlan, executeStep, updatePlan, aggregate, getPlan} {
		definition := mcp.NewToolWithRawSchema(t.name, t.description, validate.AdvertisedSchema(t.name, a.Has))
		definition.Annotations = t.annotations(a)
		// Claude Code would otherwise hide the tool behind a search.
		definition.Meta = mcp.NewMetaFromMap(map[string]any{"anthropic/alwaysLoad": true})
		s.AddTool(definition, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			defer reportProgress(ctx, s, request)()
			c := &call{App: a, request: request, began: time.Now(), cancellable: ctx}
			ctx, c.fileWarnings = listenToFiles(ctx)
			// A host that closes stdin may still be waiting for the reply. Package jobs heeds a cancellation.
			reply, err := t.handle(c, context.WithoutCancel(ctx), request.Params.RawArguments)
			if err == nil {
				c.markDelivered(ctx)
				for _, warning := range slices.Backward(c.fileWarnings()) {
					addWarning(&reply, warning)
				}
			}
			return c.result(ctx, reply, err), nil
		})
	}
}

func (c *call) result(ctx context.Context, reply []byte, err error) *mcp.CallToolResult {
	if err == nil {
		// Some hosts show the model only the text, and others only the structure.
		return &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(string(reply))}, RawStructuredContent: reply}
	}
	if asked, ok := errors.AsType[question](err); ok {
		return asked.result
	}
	refusal := plan.Problems(err)
	if errors.Is(err, context.Canceled) {
		refusal = plan.Refuse(plan.StoreUnavailable, "", "The server is stopping, and did not finish this call. Make it again when the server is back.")
	} else if refusal == nil {
		refusal = plan.Refuse(plan.InternalError, "", "The call failed inside the server: %v.", err)
	}
	app.Witness(ctx, refusal)
	return mcp.NewToolResultError(c.refusalText(ctx, refusal))
}

package server

import (
	"context"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/tools"
)

// The MCP library carries nothing but a context from a connection to a handler. So each way in names
// its caller there, and a handler takes it out at once. A request that was given none is refused everything.

var nobody = engine.Principal{Role: engine.Nobody}

type callerKey struct{}

func withCaller(ctx context.Context, who engine.Principal) context.Context {
	return context.WithValue(ctx, callerKey{}, who)
}

func madeBy(r *http.Request, who engine.Principal) *http.Request {
	who.Remote = true
	return r.WithContext(withCaller(r.Context(), who))
}

func callerOf(ctx context.Context) engine.Principal {
	if who, named := ctx.Value(callerKey{}).(engine.Principal); named {
		return who
	}
	return nobody
}

// engineFor acts for a request's caller.
func (s *Server) engineFor(ctx context.Context) *engine.Engine { return s.app.Engine.As(callerOf(ctx)) }

// asLocal is the way in where nobody signs in.
func (s *Server) asLocal(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, madeBy(r, s.app.Engine.Local))
	})
}

func (s *Server) callTool(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, refusal := tools.Call(ctx, s.app.Through(s.engineFor(ctx)), request)
	noteRefusal(ctx, refusal)
	return result, nil
}

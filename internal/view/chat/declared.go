package chat

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	extension = "io.modelcontextprotocol/ui"
	// sessionPrefix starts the session id of an older client that declared the extension to a server with no sessions.
	sessionPrefix = "apps-"
)

// Declared reports whether the client that makes a call shows MCP Apps.
func Declared(ctx context.Context) bool {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		return declares(*info.ClientCapabilities)
	}
	if exchange, ok := ctx.Value(exchangeKey{}).(sessionless); ok {
		return exchange.declared
	}
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	return ok && declares(session.GetClientCapabilities())
}

func declares(capabilities mcp.ClientCapabilities) bool {
	settings, _ := capabilities.Extensions[extension].(map[string]any)
	types, listed := settings["mimeTypes"].([]any)
	return settings != nil && (!listed || slices.Contains(types, any(pageType)))
}

// sessionless is one HTTP request to a server that keeps no sessions.
type sessionless struct {
	declared bool
	reply    http.Header
}

type exchangeKey struct{}

// WithoutSessions is for a server that keeps none. An older client declares itself only in its handshake,
// so it gets a session id that says what it declared, and repeats that to every replica.
// The id grants nothing that the client could not have by declaring.
func WithoutSessions(w http.ResponseWriter, r *http.Request) *http.Request {
	exchange := sessionless{strings.HasPrefix(r.Header.Get(server.HeaderKeySessionID), sessionPrefix), w.Header()}
	return r.WithContext(context.WithValue(r.Context(), exchangeKey{}, exchange))
}

// afterHandshake and afterDiscovery declare the extension in return, so that other clients' replies do not grow.
func afterHandshake(ctx context.Context, _ any, request *mcp.InitializeRequest, result *mcp.InitializeResult) {
	if !declares(request.Params.Capabilities) {
		return
	}
	result.Capabilities.Extensions = map[string]any{extension: struct{}{}}
	if exchange, ok := ctx.Value(exchangeKey{}).(sessionless); ok {
		exchange.reply.Set(server.HeaderKeySessionID, sessionPrefix+rand.Text())
	}
}

func afterDiscovery(ctx context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
	if Declared(ctx) {
		result.Capabilities.Extensions = map[string]any{extension: struct{}{}}
	}
}

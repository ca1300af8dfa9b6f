package server

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// httpCalls lets a notification find the call that it cancels. The library would look
// among the calls of everyone who has no session, in every tenant.
type httpCalls struct {
	// stateless is true of a server that keeps no sessions.
	stateless bool
	inFlight  sync.Map // callName to *httpCall
}

// callName is all that tells one client's request ids from another's.
type callName struct{ tenant, caller, session, id string }

// httpCall has the two ways in which a call over HTTP is cancelled.
type httpCall struct {
	disconnected, notified context.Context
	notify                 context.CancelFunc
}

type httpCallKey struct{}

// httpCancellation returns the context that ends when a call over HTTP is cancelled. A client does
// that by hanging up. Before protocol 2026-07-28 it sends a notification, and hanging up means nothing.
func httpCancellation(ctx context.Context) (_ context.Context, overHTTP bool) {
	call, overHTTP := ctx.Value(httpCallKey{}).(*httpCall)
	switch {
	case !overHTTP:
		return nil, false
	case isModern(ctx):
		return call.disconnected, true
	}
	return call.notified, true
}

func isModern(ctx context.Context) bool {
	info := mcpserver.RequestProtocolInfoFromContext(ctx)
	return info != nil && info.Modern
}

// track serves a message, and keeps a tool's call where it can be cancelled meanwhile.
func (c *httpCalls) track(next messageHandler) messageHandler {
	return func(w http.ResponseWriter, r *http.Request, sent *message) {
		if sent.is(mcp.MethodNotificationCancelled) && sent.id == nil {
			c.cancel(r, sent)
			if c.stateless || r.Header.Get(mcpserver.HeaderKeySessionID) == "" {
				w.WriteHeader(http.StatusAccepted)
				return
			}
		}
		call := &httpCall{disconnected: r.Context()}
		call.notified, call.notify = context.WithCancel(context.Background())
		defer call.notify()
		if sent.is(mcp.MethodToolsCall) {
			name := c.name(r, sent.id)
			c.inFlight.Store(name, call)
			defer c.inFlight.CompareAndDelete(name, call)
		}
		next(w, r.WithContext(context.WithValue(r.Context(), httpCallKey{}, call)), sent)
	}
}

// cancel ignores a notification that is malformed, or whose call has finished.
func (c *httpCalls) cancel(r *http.Request, sent *message) {
	var notification struct {
		Params struct {
			RequestID json.RawMessage `json:"requestId"`
		} `json:"params"`
	}
	if json.Unmarshal(sent.body, &notification) != nil {
		return
	}
	if call, ok := c.inFlight.Load(c.name(r, notification.Params.RequestID)); ok {
		call.(*httpCall).notify()
	}
}

func (c *httpCalls) name(r *http.Request, id json.RawMessage) callName {
	who := callerOf(r.Context())
	return callName{who.Tenant, who.Name, r.Header.Get(mcpserver.HeaderKeySessionID), string(id)}
}

package tools

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/plan"
)

// A client from before 2026-07-28 is sent a form as a request of the server's. People take longer than
// a call may, so the form outlives its call: a late answer counts, and a form that is moot is withdrawn.

// openForm is the latest form of a session. A session has one at a time.
type openForm struct {
	subject
	// requestID is the id of its request. The library numbers a session's requests from 1, and does not tell.
	requestID int64
	opened    time.Time
	withdraw  context.CancelFunc
	// ended is closed once it has been answered and applied, or withdrawn.
	ended chan struct{}
	// refusal says, once it has ended, why its answer was not stored.
	refusal error
}

// openForms is by session id. It belongs to the process, as the library's stdio session does.
var openForms = struct {
	sync.Mutex
	bySession map[string]*openForm
}{bySession: map[string]*openForm{}}

// open shows a form, unless it is showing already.
func (c *call) open(ctx context.Context, f *form) *openForm {
	session := server.ClientSessionFromContext(ctx).SessionID()
	openForms.Lock()
	defer openForms.Unlock()
	previous := openForms.bySession[session]
	if previous != nil && previous.subject == f.subject && !previous.hasEnded() {
		return previous
	}
	for id, old := range openForms.bySession {
		if time.Since(old.opened) > 24*time.Hour {
			delete(openForms.bySession, id) // its session is long gone
		}
	}
	showing, withdraw := context.WithTimeout(ctx, questionLife)
	opened := &openForm{
		subject: f.subject, requestID: 1, opened: time.Now(), withdraw: withdraw, ended: make(chan struct{}),
	}
	if previous != nil {
		opened.requestID = previous.requestID + 1
		previous.withdraw()
	}
	openForms.bySession[session] = opened
	go func() {
		defer close(opened.ended)
		defer withdraw()
		if previous != nil {
			<-previous.ended
		}
		go func() {
			c.awaitMoot(showing, f.subject)
			withdraw()
		}()
		opened.refusal = c.show(showing, f, opened.requestID)
	}()
	return opened
}

func (f *openForm) hasEnded() bool {
	select {
	case <-f.ended:
		return true
	default:
		return false
	}
}

// show applies the form's answer, or tells the client to take it down if ctx ends first.
func (c *call) show(ctx context.Context, f *form, requestID int64) error {
	host, settled := server.ServerFromContext(ctx), make(chan error, 1)
	var replied atomic.Bool
	go func() {
		// Some clients reply even to a request that was withdrawn. Over HTTP the library turns away a
		// reply that nothing waits for, and such a client then drops the connection.
		listening, stop := context.WithTimeout(context.WithoutCancel(ctx), 2*questionLife)
		defer stop()
		expires := time.Now().Add(questionLife)
		filled, _ := host.RequestElicitation(listening, mcp.ElicitationRequest{ // a form that broke has no answer
			Request: mcp.Request{Method: string(mcp.MethodElicitationCreate)}, Params: f.params,
		})
		if time.Now().After(expires) {
			filled = nil
		}
		replied.Store(true)
		settled <- c.settle(listening, f.subject, filled)
	}()
	select {
	case refusal := <-settled:
		return refusal
	case <-ctx.Done():
	}
	if replied.Load() {
		return <-settled // it is its own answer that made the form moot
	}
	// A client that has gone shows no form.
	_ = host.SendNotificationToSpecificClient(server.ClientSessionFromContext(ctx).SessionID(),
		string(mcp.MethodNotificationCancelled),
		map[string]any{"requestId": requestID, "reason": "It was settled elsewhere, has changed, or has expired."})
	return nil
}

// awaitMoot returns when an answer to the form could no longer count, or ctx ends.
func (c *call) awaitMoot(ctx context.Context, about subject) {
	seen := 0
	grown := func(p *plan.Plan, _ plan.Call) bool {
		before := seen
		seen = p.Events
		return seen != before
	}
	for c.Engine.Watch(ctx, about.PlanID, "", grown) {
		if now := c.formOn(ctx, about.PlanID, about.StepID); now == nil || now.subject != about {
			return
		}
	}
}

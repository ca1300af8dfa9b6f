package forms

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

// Showing is the latest form of a session. A session has one at a time.
type Showing struct {
	subject
	// requestID is the id of its request. The library numbers a session's requests from 1, and does not tell.
	requestID int64
	opened    time.Time
	withdraw  context.CancelFunc
	// Ended is closed once it has been answered and applied, or withdrawn.
	Ended chan struct{}
	// Refusal says, once it has ended, why its answer was not stored.
	Refusal error
}

// openForms is by session id. It belongs to the process, as the library's stdio session does.
var openForms = struct {
	sync.Mutex
	bySession map[string]*Showing
}{bySession: map[string]*Showing{}}

// Open shows a form, unless it is showing already.
func (a Asker) Open(ctx context.Context, f *Form) *Showing {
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
	opened := &Showing{
		subject: f.subject, requestID: 1, opened: time.Now(), withdraw: withdraw, Ended: make(chan struct{}),
	}
	if previous != nil {
		opened.requestID = previous.requestID + 1
		previous.withdraw()
	}
	openForms.bySession[session] = opened
	go func() {
		defer close(opened.Ended)
		defer withdraw()
		if previous != nil {
			<-previous.Ended
		}
		go func() {
			a.awaitMoot(showing, f.subject)
			withdraw()
		}()
		opened.Refusal = a.show(showing, f, opened.requestID)
	}()
	return opened
}

func (f *Showing) hasEnded() bool {
	select {
	case <-f.Ended:
		return true
	default:
		return false
	}
}

// show applies the form's answer, or tells the client to take it down if ctx ends first.
func (a Asker) show(ctx context.Context, f *Form, requestID int64) error {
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
		settled <- a.settle(listening, f.subject, filled)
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
func (a Asker) awaitMoot(ctx context.Context, about subject) {
	seen := 0
	grown := func(p *plan.Plan, _ plan.Call) bool {
		before := seen
		seen = p.Events
		return seen != before
	}
	for a.Engine.Watch(ctx, about.PlanID, "", grown) {
		if now := a.On(ctx, about.PlanID, about.StepID); now == nil || now.subject != about {
			return
		}
	}
}

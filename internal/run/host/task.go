package host

import (
	"context"
	"encoding/json"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/version"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools"
	"github.com/planstep/planstep/validate"
)

// task is one piece of work for a host, and the server that holds it to that. Every task may read.
type task struct {
	worker             *Worker
	server             *server.MCPServer
	role               launch.Role
	dir, agent, stepID string
	slot               int
	// over is sent how long the host may still run, once it has nothing left to do.
	over chan time.Duration
	// called is set by the host's first call of a tool.
	called atomic.Bool

	// mu is held through each call, so that a rule is checked against the outcome of the call before.
	mu     sync.Mutex
	planID string
	// writes has the rule for each tool that may change something.
	writes  map[string]rule
	revised bool
}

// rule makes a call, with such arguments as it sees fit, or refuses it.
type rule func(ctx context.Context, args object, call caller) (object, error)

// caller calls a tool. A refusal comes as a refused.
type caller func(args object) (object, error)

// refused is a tool's refusal, with the text that a model is to read.
type refused struct {
	plan.Refusal
	text string
}

func (r refused) Error() string { return r.text }
func (r refused) Unwrap() error { return r.Refusal }

func (w *Worker) newTask(ctx context.Context, role launch.Role, planID string) (*task, error) {
	dir, err := w.folder(ctx, planID)
	if err != nil {
		return nil, err
	}
	t := &task{worker: w, role: role, planID: planID, dir: dir, agent: run.NewAgent(), writes: map[string]rule{}}
	t.over = make(chan time.Duration, 1)
	t.server = server.NewMCPServer("planstep", version.Version,
		server.WithToolCapabilities(false), server.WithRecovery())
	for _, tool := range tools.Definitions(w.app) {
		// The rules let no call reach another server's tools, and some hosts refuse a tool that says it might.
		tool.Annotations.DestructiveHint, tool.Annotations.OpenWorldHint = new(false), new(false)
		t.server.AddTool(tool, t.handle)
	}
	if planID != "" {
		t.writes["update_plan"] = t.revise
	}
	return t, nil
}

// end lets the host finish its turn, and ends it if that takes long.
func (t *task) end() { t.endAfter(lastWordsTime) }

func (t *task) endAfter(grace time.Duration) {
	select {
	case t.over <- grace:
	default:
	}
}

func (t *task) engine() *engine.Engine { return t.worker.app.Engine }

// call calls a tool as the task's agent, past the rules.
func (t *task) call(ctx context.Context, tool string, args object) (reply object, _ error) {
	var request mcp.CallToolRequest
	request.Params.Name, request.Params.RawArguments = tool, args.with("agent", t.agent).json()
	result, refusal := tools.Call(ctx, t.worker.app, request)
	if result.IsError {
		return nil, refused{refusal, mcp.GetTextFromContent(result.Content[0])}
	}
	err := json.Unmarshal(result.RawStructuredContent, &reply)
	return reply, err
}

// handle answers a call of the host's.
func (t *task) handle(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	t.called.Store(true)
	// The request's context says that the host can put questions to a person, and none is there.
	reply, err := t.apply(context.Background(), request.Params.Name, request.Params.RawArguments)
	if err != nil {
		return mcp.NewToolResultError(err.Error()), nil
	}
	body := reply.json()
	return &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(string(body))}, RawStructuredContent: body}, nil
}

func (t *task) apply(ctx context.Context, tool string, raw json.RawMessage) (object, error) {
	var args object
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return nil, plan.Refuse(plan.InvalidArguments, "", "The arguments must be a JSON object.")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	call := func(args object) (object, error) { return t.call(ctx, tool, args) }
	if rule := t.writes[tool]; rule != nil {
		return rule(ctx, args, call)
	}
	if tool == "get_plan" {
		reply, err := call(args)
		if t.role == launch.Review { // it would be told to call tools that it does not have
			reply = reply.without("next")
		}
		return reply, err
	}
	return nil, notYours("Leave " + tool + " to the run.")
}

// notYours refuses a call that is outside the task.
func notYours(why string) error {
	return plan.Refuse(plan.Forbidden, "", "%s Do only what your prompt asks, and then end your turn.", why)
}

// revise is the rule for update_plan. Its limit is what keeps a host from making work for itself without end.
func (t *task) revise(_ context.Context, args object, call caller) (object, error) {
	update, err := validate.UpdatePlan(args.json())
	switch {
	case err != nil:
		return nil, err
	case update.PlanID != t.planID || len(update.Items) > 0:
		return nil, notYours("Only plan " + t.planID + " can be revised here, and only with changes.")
	}
	left := &t.worker.revisions
	if !t.revised && left.Add(-1) < 0 {
		left.Add(1)
		return nil, notYours("This run allows no more revisions; report a step that cannot be done as blocked.")
	}
	reply, err := call(args)
	if err != nil {
		if !t.revised {
			left.Add(1)
		}
		return nil, err
	}
	t.revised = true
	t.worker.Progress.Tell("revision %s: %s", reply["revision"], update.Explanation)
	return reply.thenSay(afterRevision), nil
}

// with returns a copy in which name has this value, under whichever spelling it was sent.
func (o object) with(name string, value any) object {
	changed := o.without(name)
	changed[name] = text.JSON(value)
	return changed
}

func (o object) without(names ...string) object {
	kept := object{}
	maps.Copy(kept, o)
	for _, name := range names {
		maps.DeleteFunc(kept, func(key string, _ json.RawMessage) bool { return text.Fold(key) == text.Fold(name) })
	}
	return kept
}

// thenSay replaces what a reply tells its reader to do next.
func (o object) thenSay(next string) object { return o.without("ready").with("next", next) }

func (o object) json() json.RawMessage { return text.JSON(o) }

// object is a JSON object, of which only some members matter here.
type object map[string]json.RawMessage

package chat

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/plan"
)

const (
	permitLife = time.Hour
	// permitsKey is in a result's _meta, which a host does not show its model even if it lets that call the tool.
	permitsKey = "planstep/permits"

	decision, answer, note = "decision", "answer", "note"
)

// The desk's operations that the chat offers.
var (
	reads = []string{desk.ReadPlan, "hold", "next-hold", "review", "changes"}
	acts  = []string{decision, answer, note}
)

// call is the arguments of either tool.
type call struct {
	Operation string          `json:"operation"`
	PlanID    string          `json:"plan_id"`
	Request   json.RawMessage `json:"request"`
	Token     string          `json:"token"`
}

// outcome is what the desk replied, and the permits for what that puts before the person.
type outcome struct {
	reply   any
	permits []engine.Permit
}

func (e Edge) handler(do func(carrier, context.Context, call) (outcome, error)) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var c call
		if json.Unmarshal(request.Params.RawArguments, &c) != nil {
			return e.refuse(ctx, plan.Refuse(plan.InvalidArguments, "", "Send operation, plan_id and request.")), nil
		}
		done, err := do(carrier{desk.Desk{Engine: e.Engine(ctx), Via: "in the chat view", NamesOnly: true}}, ctx, c)
		if err != nil {
			return e.refuse(ctx, err), nil
		}
		result := mcp.NewToolResultStructured(map[string]any{"reply": done.reply}, "This reply is for the plan's view.")
		if done.permits != nil {
			result.Meta = mcp.NewMetaFromMap(map[string]any{permitsKey: done.permits})
		}
		return result, nil
	}
}

func (e Edge) refuse(ctx context.Context, err error) *mcp.CallToolResult {
	failure := desk.FailureOf(err, advice.Page)
	e.Refused(ctx, failure.Refusal())
	result := mcp.NewToolResultError("Error: " + strings.TrimPrefix(failure.Error, "Error "))
	result.StructuredContent = failure
	return result
}

// carrier hands the page's calls to the desk.
type carrier struct{ desk desk.Desk }

func (c carrier) do(ctx context.Context, offered []string, sent call) (any, error) {
	if !slices.Contains(offered, sent.Operation) {
		return nil, plan.Refuse(plan.InvalidArguments, "operation", "It must be one of %q.", offered)
	}
	return c.desk.Do(ctx, desk.Call{Operation: sent.Operation, PlanID: sent.PlanID, Request: sent.Request})
}

func (c carrier) read(ctx context.Context, sent call) (done outcome, err error) {
	if done.reply, err = c.do(ctx, reads, sent); err != nil {
		return done, err
	}
	planID, invited := actsInvitedBy(done.reply)
	if invited != nil && c.desk.Engine.Require(engine.Approver) == nil {
		done.permits, err = c.desk.Engine.Permits(ctx, planID, permitLife, invited)
	}
	return done, err
}

func actsInvitedBy(reply any) (planID string, invited []engine.Act) {
	if hold, _ := reply.(*plan.Hold); hold != nil {
		return hold.PlanID, []engine.Act{{Operation: decision, StepID: hold.StepID, Shown: hold.Token}}
	}
	shown, _ := reply.(*desk.PlanReply)
	if shown == nil {
		return "", nil
	}
	invited = []engine.Act{{Operation: note}}
	for _, id := range shown.Asking {
		if question := shown.Standing[id].Question; question != nil {
			invited = append(invited, engine.Act{Operation: answer, StepID: id, Shown: question.Token})
		}
	}
	return shown.ID, invited
}

func (c carrier) act(ctx context.Context, sent call) (done outcome, err error) {
	permit := engine.Permit{Act: engine.Act{Operation: sent.Operation}, Token: sent.Token}
	if sent.Operation != note { // which may be about any step
		var about struct {
			StepID string `json:"step_id"`
			Token  string `json:"token"`
		}
		_ = json.Unmarshal(sent.Request, &about) // the desk refuses what this cannot read
		permit.StepID, permit.Shown = about.StepID, about.Token
	}
	c.desk.Engine = c.desk.Engine.WithPermit(permit)
	done.reply, err = c.do(ctx, acts, sent)
	return done, err
}

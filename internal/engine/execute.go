package engine

import (
	"context"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Turn is the outcome of taking or reporting a step. Next is the step that the agent is to do next.
type Turn struct {
	plan.Overview
	plan.Move
	// Agent is the name that the caller goes by, also if it gave none.
	Agent string
	// Goal and Constraints are set only with Next.
	Goal, Constraints string
	// Checking is true while the report's checks still run. Repeat the report to wait for them.
	Checking bool
	// Reported is the id of the step that Status is of.
	Reported string
	// Left is how a report left its step.
	Left jobs.Stamp
}

func (t *Turn) sumUp(p *plan.Plan, call plan.Call) {
	t.Overview, t.Agent = p.Overview(call.Now), call.Agent
	if t.Next != nil {
		charter := p.Charter()
		t.Goal, t.Constraints = charter.Goal, charter.Constraints
	}
}

// Take claims a step for args.Agent: args.StepID, or else the one that is due.
func (e *Engine) Take(ctx context.Context, args validate.ExecuteArgs) (Turn, error) {
	var turn Turn
	var startsApproved bool
	take := func(_ *txn, p *plan.Plan, call plan.Call) (err error) {
		startsApproved = p.Approval && p.Untouched()
		// Naming a step that asked says that the answer came in the chat, unless the agent means to wait for it.
		if s := p.Step(args.StepID); !args.Wait || s == nil || s.Status != plan.NeedsInput || p.State.Closed() {
			turn.Next, err = p.Take(call, args.StepID, args.TakeOver)
		}
		turn.sumUp(p, call)
		return err
	}
	at, moved, err := e.locateOrMove(ctx, args, take)
	if err == nil && !moved {
		e.prepare(ctx, &at, args.Report)
		err = e.changeAt(ctx, at, e.observe(ctx, at), take)
	}
	if err == nil && startsApproved && turn.Next != nil && !e.caller.onBranch {
		for _, warning := range passedAtStartWarnings(e.runBaseline(ctx, at.planID, at.dir)) {
			e.Warn(warning)
		}
	}
	return turn, err
}

// RecordToolCall is plan.Plan.RecordToolCall, committed.
func (e *Engine) RecordToolCall(
	ctx context.Context, planID, stepID, agent string, index int, tool plan.ToolCall,
) (int, error) {
	err := e.change(ctx, planID, agent, func(p *plan.Plan, call plan.Call) (err error) {
		index, err = p.RecordToolCall(call, stepID, index, tool)
		return err
	})
	return index, err
}

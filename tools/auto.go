package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
	"github.com/planstep/planstep/validate"
)

// This file is where the tools turn to the model roles, when there are any.

// writtenStep is a step that the host has not seen, since a model or the formal planner wrote it.
type writtenStep struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	DependsOn []string `json:"depends_on"`
}

func (c *call) planFromGoal(ctx context.Context, args validate.CreateArgs) ([]byte, error) {
	if !c.Models.Team().Has(llm.Planning) {
		return nil, stepsRequired()
	}
	created, err := c.Models.Plan(ctx, args)
	if errors.Is(err, jobs.ErrRunning) {
		return stillWorking(head{}, advice.WaitForModel("the plan")), nil
	} else if err != nil {
		return nil, modelFailure(err, "Call again, or write the steps yourself.")
	}
	return c.writtenReply(ctx, created), nil
}

// writtenReply lists the steps of a plan that the host did not write.
func (c *call) writtenReply(ctx context.Context, created engine.Created) []byte {
	var written []writtenStep
	// The plan is stored, so failing to list its steps must not look like a refusal.
	_ = c.Engine.View(ctx, created.PlanID, func(p *plan.Plan, now time.Time) error {
		created.Overview = p.Overview(now) // it may have waited for this call
		for _, s := range p.Steps {
			written = append(written, writtenStep{s.ID, p.Spec(s).Title, append([]string{}, s.DependsOn...)})
		}
		return nil
	})
	return c.createReply(ctx, created, written)
}

func cutWrittenSteps(c *paging.Cutter, written []writtenStep) (steps []writtenStep) {
	for _, s := range paging.CutList(c, "steps", written, inSteps) {
		steps = append(steps, writtenStep{s.ID, c.Text(s.Title, inStep(s.ID)),
			paging.CutList(c, "depends_on", s.DependsOn, inStep(s.ID))})
	}
	return steps
}

// outcome is what a model made of a step.
type outcome struct {
	ID       string          `json:"id"`
	Status   plan.Status     `json:"status"`
	Result   string          `json:"result"`
	Evidence string          `json:"evidence,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Reason   string          `json:"reason,omitempty"`
}

func (c *call) executeByModel(ctx context.Context, args validate.ExecuteArgs) ([]byte, error) {
	if err := c.Models.Team().Need(llm.Execution); err != nil {
		return nil, modelFailure(err, "Leave auto out and do the step yourself.")
	}
	attempt, err := c.Models.Execute(ctx, args, func() (engine.Turn, error) { return c.take(ctx, args) })
	report, running := attempt.Report, errors.Is(err, jobs.ErrRunning)
	switch {
	case err != nil && report.StepID == "":
		return nil, err
	case err != nil && !running:
		return nil, modelFailure(err, fmt.Sprintf("You still hold step %s: call again, or leave auto out and do it "+
			"yourself.", text.Quote(report.StepID)))
	}
	// An outcome may have waited for this call, and the plan moved on since.
	if attempt.Overview, err = c.Engine.Overview(ctx, args.PlanID); err != nil {
		return nil, err
	}
	if running {
		sentence := advice.WaitForModel("step " + text.Quote(report.StepID))
		return stillWorking(c.headOfRead(ctx, attempt.Overview), sentence), nil
	}
	sentence := c.advise(ctx, attempt.Turn)
	start := c.headOfTurn(ctx, attempt.Turn, report)
	return paging.Fit(c.room(), func(cut *paging.Cutter) any {
		var done *outcome
		if status, account := attempt.Summary(); report.StepID != "" {
			rest := inStep(report.StepID)
			done = &outcome{report.StepID, status, cut.Text(account, rest), cut.Text(report.Evidence, rest),
				cut.JSON(report.Output, rest), report.Reason}
		}
		reply := cutExecuteReply(cut, start, attempt.Turn, sentence)
		reply.Outcome = done
		return reply
	}), nil
}

func (c *call) aggregateByModel(ctx context.Context, args validate.AggregateArgs) ([]byte, error) {
	const instead = "Leave auto out and write the answer yourself."
	if err := c.Models.Team().Need(llm.Aggregation); err != nil {
		return nil, modelFailure(err, instead)
	}
	if err := c.Engine.RefuseUnread(ctx, args.PlanID, args.Partial); err != nil {
		return nil, err
	}
	answer, err := c.Models.Aggregate(ctx, args)
	running := errors.Is(err, jobs.ErrRunning)
	if err != nil && !running {
		return nil, modelFailure(err, instead+" Or call again.")
	}
	var reply []byte
	found, _ := c.Engine.Findings(ctx, args.PlanID) // if the plan cannot be read, the view says so
	err = c.Engine.ViewAs(ctx, args.PlanID, args.Agent, func(p *plan.Plan, reader plan.Call) error {
		start := headIn(p, reader)
		if running {
			reply = stillWorking(start, advice.WaitForModel("the answer"))
			return nil
		}
		warnings := findingWarnings(p.ID, p.State, found)
		reply = paging.Fit(paging.MaxReply, func(cut *paging.Cutter) any {
			return aggregateReply{head: start, Answer: cut.Text(answer, inCharter), Verified: p.ClosedVerified(),
				foot: cutFoot(cut, advice.GiveAnswer, warnings, paging.Cursor{})}
		})
		return nil
	})
	return reply, err
}

// stillWorking says "checking" of any slow work, so that a host needs one rule: to call again.
func stillWorking(start head, sentence string) []byte {
	return text.JSON(executeReply{head: start, Checking: true, foot: foot{Next: sentence}})
}

// modelFailure makes a refusal of what a model or a tool server failed with.
func modelFailure(err error, instead string) error {
	// Calls that joined one job share its error.
	problems := slices.Clone(plan.Problems(err))
	if problems.Has(plan.ModelUnavailable) {
		problems[0].Message += " " + instead
		return problems
	}
	if problems != nil || errors.Is(err, context.Canceled) {
		return err
	}
	return plan.Refuse(plan.ModelUnavailable, "", "This needs a model, but %v. %s", err, instead)
}

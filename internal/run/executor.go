package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/validate"
)

// Attempt is how one attempt at a step ended.
type Attempt struct {
	engine.Turn
	// Report is what the engine accepted, or last recorded as a failure.
	Report plan.Report
}

// Outcome returns the step's status, or failed for one that is ready again,
// and the words that go with it.
func (a Attempt) Outcome() (plan.Status, string) {
	switch {
	case a.CheckFailure != nil:
		return a.Status, a.CheckFailure.Error()
	case a.Status == plan.Pending:
		return plan.Failed, a.Report.Result
	}
	return a.Status, a.Report.Result
}

// execution is an attempt under way.
type execution struct {
	*Runner
	// args say for whom the step is done: the plan, the agent and its folder.
	args  validate.ExecuteArgs
	brief *plan.Brief
	// finished are the tool calls of this attempt from before an interruption.
	finished []plan.ToolCall
	// wanted are the tools that the model has called without having them.
	wanted []string
	// heard is the Seq of the last message that was there to tell the model.
	heard int
}

// execute has the execution model do a step that args.Agent has taken, and
// reports the outcome. After an error the step is still in progress, and no
// failure is counted against it.
func (r *Runner) execute(ctx context.Context, args validate.ExecuteArgs, brief *plan.Brief) (Attempt, error) {
	e := &execution{Runner: r, args: args, brief: brief}
	if call, ok := e.callInDoubt(); ok {
		return e.report(ctx, interruptedReport(call))
	}
	if brief.Call != nil {
		return e.makeCall(ctx)
	}
	if r.Host != nil {
		return r.Host.Do(ctx, args, brief)
	}
	if problems := r.vetTools(brief.Tools, "step "+text.Quote(brief.ID)); problems != nil {
		return Attempt{}, append(plan.Refuse(plan.ModelUnavailable, "", "The execution model lacks a tool that the step names."), problems...)
	}
	executor, err := e.begin(ctx)
	if err != nil {
		return Attempt{}, err
	}
	for {
		reply, err := executor.answer(ctx)
		if err != nil {
			return e.stopped(ctx, err)
		}
		if e.hearNews(ctx, executor) {
			continue // the report was written without it
		}
		var attempt Attempt
		report, problems := readReport(reply, brief.OutputSchema != nil)
		if len(problems) == 0 {
			attempt, err = e.report(ctx, report)
			problems = plan.Problems(err)
		}
		switch {
		case problems.Has(plan.CheckFailed) && attempt.Status == plan.Blocked:
			return attempt, nil
		case problems.Has(plan.CheckFailed):
			// The engine counts these, and blocks the step at its limit.
			r.tell("step %s: %s", brief.ID, problems)
			executor.add(llm.User(secret.MaskKnown(problems.Error())))
		case err != nil && !isAny(problems, plan.EvidenceRequired, plan.OutputInvalid, plan.TooLarge), len(problems) == 0:
			return attempt, err
		case !executor.correct(problems):
			return e.report(ctx, plan.Report{
				Status: plan.Failed, Reason: reasonInvalidReply,
				Result: "The model's report was not accepted. " + problems.Error(), Evidence: text.Clip(reply, excerptBytes),
			})
		}
	}
}

// begin opens a conversation that holds this step and only its tools.
func (e *execution) begin(ctx context.Context) (*conversation, error) {
	values := map[string]string{}
	err := e.Engine.View(ctx, e.args.PlanID, func(p *plan.Plan, _ time.Time) error {
		values["task"] = e.describeSteeredTask(p, p.MessagesOn(""))
		// The step may have been taken some time ago.
		e.heard, e.brief.Messages = p.LastMessage, p.MessagesOn(e.brief.ID)
		for parent := e.brief.Parent; parent != nil; parent = parent.Parent {
			parent.Messages = p.MessagesOn(parent.ID)
		}
		values["step"] = secret.MaskKnown(describeStep(e.brief))
		values["previous_results"] = describeResults(upstream(p, e.brief))
		e.finished = callsBeforeInterruption(p, e.brief)
		return nil
	})
	var given []*toolbox.Tool
	for _, name := range toolcall.WithoutShell(e.brief.Tools) {
		given = append(given, e.Tools.Find(name))
	}
	reasons := `"reason" is one of: ` + strings.Join(executorReasons, ", ") + "."
	prompt := e.Prompts.Render(prompts.ExecuteStep, values, reasons, describeOtherTools(e.Tools.Tools(), given))
	executor := e.converse(llm.Execution, prompt, reportShape())
	for _, tool := range given {
		executor.offer(tool)
	}
	executor.use, executor.lacked = e.useTool, func(name string) { e.wanted = append(e.wanted, name) }
	executor.afterTools = func() { e.hearNews(ctx, executor) }
	return executor, err
}

// stopped blocks the step if it is what ended the conversation.
func (e *execution) stopped(ctx context.Context, cause error) (Attempt, error) {
	if doubt, ok := errors.AsType[inDoubt](cause); ok {
		return e.report(ctx, interruptedReport(doubt))
	}
	if errors.Is(cause, errTooManyCalls) {
		result := fmt.Sprintf("The step was not finished after %s.", text.Count(e.MaxToolCalls, "tool call"))
		return e.report(ctx, plan.Report{Status: plan.Blocked, Reason: reasonTooManyCalls, Result: result})
	}
	if full := plan.Problems(cause); full.Has(plan.TooLarge) { // the trajectory
		return e.report(ctx, blockedBy(reasonTooManyCalls, "%s", full[0].Message))
	}
	return Attempt{}, cause
}

// report waits for the step's checks, however long they take, and though the host cancels.
func (e *execution) report(ctx context.Context, report plan.Report) (Attempt, error) {
	ctx = jobs.Finishing(ctx)
	report.StepID, report.Claim = e.brief.ID, &e.brief.Claim
	report.WantedTools = lackedTools(e.Tools, slices.Concat(report.WantedTools, e.wanted), e.brief.Tools)
	report.TakeNext = new(e.args.TakeNext != nil && *e.args.TakeNext)
	args := validate.ExecuteArgs{PlanID: e.args.PlanID, Agent: e.args.Agent, Dir: e.args.Dir, Report: report}
	for {
		turn, err := e.Engine.Report(ctx, args)
		switch {
		case !turn.Checking || err != nil:
			return Attempt{Turn: turn, Report: report}, err
		case ctx.Err() != nil:
			return Attempt{}, context.Cause(ctx)
		}
		e.tell("step %s: its checks are still running", e.brief.ID)
	}
}

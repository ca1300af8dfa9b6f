package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

// execution is a model's attempt at a step.
type execution struct {
	*toolstep.Attempt
	worker *Worker
	// wanted are the tools that the model has called without having them.
	wanted []string
	// heard is the Seq of the last message that was there to tell the model.
	heard int
}

// Do has the execution model do a step, and reports the outcome.
func (w *Worker) Do(ctx context.Context, job run.Job) (run.Outcome, error) {
	e, brief := &execution{Attempt: &toolstep.Attempt{Caller: w.Caller, Job: job}, worker: w}, job.Brief
	if problems := w.VetNames(brief.Tools, "step "+text.Quote(brief.ID)); problems != nil {
		lack := plan.Refuse(plan.ModelUnavailable, "", "The execution model lacks a tool that the step names.")
		return run.Outcome{}, append(lack, problems...)
	}
	executor, err := e.begin(ctx)
	if err != nil {
		return run.Outcome{}, err
	}
	for {
		reply, err := executor.answer(ctx)
		if err != nil {
			return e.stopped(ctx, err)
		}
		if e.hearNews(ctx, executor) {
			continue // the report was written without it
		}
		var attempt run.Outcome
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
			w.Progress.Tell("step %s: %s", brief.ID, problems)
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
	err := e.Engine.View(ctx, e.Args.PlanID, func(p *plan.Plan, _ time.Time) error {
		values["task"] = e.worker.describeSteeredTask(p, p.MessagesOn(""))
		// The step may have been taken some time ago.
		e.heard, e.Brief.Messages = p.LastMessage, p.MessagesOn(e.Brief.ID)
		for parent := e.Brief.Parent; parent != nil; parent = parent.Parent {
			parent.Messages = p.MessagesOn(parent.ID)
		}
		values["step"] = secret.MaskKnown(describeStep(e.Brief))
		values["previous_results"] = describeResults(upstream(p, e.Brief))
		e.Recall(p)
		return nil
	})
	var given []*toolbox.Tool
	for _, name := range toolcall.WithoutShell(e.Brief.Tools) {
		given = append(given, e.Tools.Find(name))
	}
	reasons := `"reason" is one of: ` + strings.Join(executorReasons, ", ") + "."
	prompt := e.worker.Prompts.Render(prompts.ExecuteStep, values, reasons, describeOtherTools(e.Tools.Tools(), given))
	executor := e.worker.converse(llm.Execution, prompt, reportShape())
	for _, tool := range given {
		executor.offer(tool)
	}
	executor.use, executor.lacked = e.Use, func(name string) { e.wanted = append(e.wanted, name) }
	executor.afterTools = func() { e.hearNews(ctx, executor) }
	return executor, err
}

// stopped blocks the step if it is what ended the conversation.
func (e *execution) stopped(ctx context.Context, cause error) (run.Outcome, error) {
	if !errors.Is(cause, errTooManyCalls) {
		return e.Stopped(ctx, cause)
	}
	result := fmt.Sprintf("The step was not finished after %s.", text.Count(e.worker.MaxToolCalls, "tool call"))
	return e.report(ctx, plan.Report{Status: plan.Blocked, Reason: toolstep.ReasonTooManyCalls, Result: result})
}

// report adds the tools that the model lacked.
func (e *execution) report(ctx context.Context, report plan.Report) (run.Outcome, error) {
	report.WantedTools = lackedTools(e.Tools, slices.Concat(report.WantedTools, e.wanted), e.Brief.Tools)
	return e.Report(ctx, report)
}

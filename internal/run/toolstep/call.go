package toolstep

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

// makeCall does a tool step, with no model. Nobody is there to mend what a
// gate refuses, and the same call would fare no better, so that blocks the step.
func (a *Attempt) makeCall(ctx context.Context) (run.Outcome, error) {
	report, err := a.callAndJudge(ctx)
	if err != nil {
		return a.Stopped(ctx, err)
	}
	attempt, err := a.Report(ctx, report)
	switch problems := plan.Problems(err); {
	case problems.Has(plan.CheckFailed) && attempt.Status == plan.Blocked:
		return attempt, nil
	case problems.Has(plan.CheckFailed):
		a.Progress.Tell("step %s: %s", a.Brief.ID, problems)
		return a.Report(ctx, blockedBy(ReasonCheckFailed, "The call was made, and then a check failed."))
	case problems.Has(plan.OutputInvalid):
		refused := blockedBy(ReasonInvalidOutput,
			"The call was made, but its output does not fit output_schema. %s", problems)
		refused.Output = report.Output
		return a.Report(ctx, refused)
	}
	return attempt, err
}

func blockedBy(reason, format string, args ...any) plan.Report {
	return plan.Report{Status: plan.Blocked, Reason: reason, Result: fmt.Sprintf(format, args...)}
}

// callAndJudge makes the call if it may, and says what came of the step.
func (a *Attempt) callAndJudge(ctx context.Context) (plan.Report, error) {
	var call toolcall.Call
	if json.Unmarshal(a.Brief.ResolvedCall, &call) != nil {
		return blockedBy(toolcall.ReasonMissingValue, "Its call lacks a value that it refers to."), nil
	}
	tool := a.Tools.Find(call.Tool)
	if tool == nil {
		return plan.Report{}, append(plan.Refuse(plan.ModelUnavailable, "", "The step's call cannot be made here."),
			a.VetNames([]string{call.Tool}, "step "+text.Quote(a.Brief.ID))...)
	}
	if result, ok := a.unreportedAnswer(tool, call); ok {
		a.Progress.Tell("step %s: %s was called before the interruption, and is not called again", a.Brief.ID, tool.Name)
		return a.judge(ctx, tool, result)
	}
	if problems := vetArguments(tool, call.Arguments, nil, "arguments"); problems != nil {
		return blockedBy(ReasonInvalidArguments, "The call to %s was not made. %s", tool.Name, problems), nil
	}
	if doubt, err := a.hostMayHaveCalled(ctx, tool); doubt || err != nil {
		return blockedBy(run.ReasonInterrupted, "Another agent held this step, and may have made its call to %s. "+
			"Find out whether it took effect before the step is tried again.", tool.Name), err
	}
	if a.needsApproval(tool) {
		return plan.Report{
			Status: plan.NeedsApproval,
			Result: fmt.Sprintf("A value from another step goes into %s, which is not read-only.", tool.Name),
		}, nil
	}
	result, err := a.Use(ctx, tool, string(call.Arguments))
	if err != nil {
		return plan.Report{}, err
	}
	return a.judge(ctx, tool, result)
}

// needsApproval is for a call into which an outside value could put an effect that nobody planned.
func (a *Attempt) needsApproval(tool *toolbox.Tool) bool {
	template, _ := toolcall.Parse(a.Brief.Call) // it has been resolved
	free := slices.ContainsFunc(a.FreeTools, func(name string) bool { return a.Tools.Find(name) == tool })
	return len(template.References) > 0 && !tool.ReadOnly && !free && !a.Brief.Approved
}

// unreportedAnswer returns the answer to this very call, if a crash came between that and its report.
func (a *Attempt) unreportedAnswer(tool *toolbox.Tool, call toolcall.Call) (toolbox.Result, bool) {
	if calls := a.Brief.Trajectory; len(calls) > 0 {
		last := calls[len(calls)-1]
		same := last.Tool == tool.Name && last.Arguments == Canonical(string(call.Arguments))
		if same && !tool.ReadOnly && !last.Reported && !last.Ended.IsZero() {
			return toolbox.Result{
				Text: last.Result, IsError: last.IsError, Output: last.Output, TooLarge: last.TooLarge,
			}, true
		}
	}
	return toolbox.Result{}, false
}

// hostMayHaveCalled is true where a run has taken the step over from a host, whose calls leave no record.
func (a *Attempt) hostMayHaveCalled(ctx context.Context, tool *toolbox.Tool) (doubt bool, err error) {
	if tool.ReadOnly || !a.Brief.Resumed || !strings.HasPrefix(a.Args.Agent, plan.RunAgentPrefix) {
		return false, nil
	}
	err = a.Engine.View(ctx, a.Args.PlanID, func(p *plan.Plan, _ time.Time) error {
		doubt = true
		for seq := p.Events; seq > 0; seq-- {
			event := p.Event(seq)
			if event.StepID != a.Brief.ID || event.Kind != plan.EventTaken {
				continue
			}
			// Runs may have passed it on among themselves since it was last at rest.
			if byRun := strings.HasPrefix(event.Agent, plan.RunAgentPrefix); !byRun || event.Explanation == "" {
				doubt = !byRun
				break
			}
		}
		return nil
	})
	return doubt, err
}

// asStepResult parts an answer into a step's result and output, in the form that the trajectory keeps.
func (a *Attempt) asStepResult(result toolbox.Result) toolbox.Result {
	if result.TooLarge {
		result.Text += "\n[The answer is too large for a step's output.]"
	} else if result.Output != "" && !result.IsError {
		result.Text = strings.TrimSpace(strings.TrimSuffix(result.Text, result.Output))
		if json.Valid([]byte(result.Text)) && Canonical(result.Text) == Canonical(result.Output) {
			result.Text = ""
		}
	}
	return result
}

// judge turns an answer into a report. Only a read-only tool is tried again after an error.
func (a *Attempt) judge(ctx context.Context, tool *toolbox.Tool, result toolbox.Result) (plan.Report, error) {
	if result.IsError {
		report := blockedBy(ReasonToolError, "The tool %s failed: %s", tool.Name, result.Text)
		if tool.ReadOnly {
			report.Status = plan.Failed
		}
		return report, nil
	}
	if result.TooLarge {
		if needed, err := a.outputIsNeeded(ctx); needed || err != nil {
			return blockedBy(ReasonTooLarge, "The call was made, but %s answered with more than a step's output holds "+
				"(%d KiB). Ask it for less.", tool.Name, toolcall.MaxBytes>>10), err
		}
	}
	report := plan.Report{Status: plan.Completed, Result: result.Text}
	if a.Brief.DoneWhen != "" {
		report.Evidence = fmt.Sprintf("The tool %s answered without an error.", tool.Name)
	}
	switch {
	case json.Valid([]byte(result.Output)):
		report.Output = json.RawMessage(result.Output)
	case text.Blank(result.Text) || a.Brief.OutputSchema != nil:
		// A reference must find the blank text, and not the words that stand in for it.
		report.Output = text.JSON(result.Text)
	}
	if text.Blank(report.Result) {
		start := text.Clip(cmp.Or(result.Output, "nothing."), 120)
		report.Result = fmt.Sprintf("The tool %s returned %s", tool.Name, start)
	}
	return report, nil
}

// outputIsNeeded reports whether a schema or another step's call rests on the step's output.
func (a *Attempt) outputIsNeeded(ctx context.Context) (needed bool, err error) {
	err = a.Engine.View(ctx, a.Args.PlanID, func(p *plan.Plan, _ time.Time) error {
		needed = a.Brief.OutputSchema != nil || slices.ContainsFunc(p.Steps, func(s *plan.Step) bool {
			if s.Status == plan.Skipped || !slices.Contains(s.DependsOn, a.Brief.ID) {
				return false
			}
			template, _ := toolcall.Parse(p.Spec(s).Call) // a step with no call refers to nothing
			return slices.Contains(template.Sources(), a.Brief.ID)
		})
		return nil
	})
	return needed, err
}

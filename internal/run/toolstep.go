package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

// notKept ends the text of an answer that is too large to be an output.
const notKept = "\n[The answer is too large for a step's output.]"

// makeCall does a tool step, with no model. Nobody is there to mend what a
// gate refuses, and the same call would fare no better, so that blocks the step.
func (e *execution) makeCall(ctx context.Context) (Attempt, error) {
	report, err := e.callAndJudge(ctx)
	if err != nil {
		return e.stopped(ctx, err)
	}
	attempt, err := e.report(ctx, report)
	switch problems := plan.Problems(err); {
	case problems.Has(plan.CheckFailed) && attempt.Status == plan.Blocked:
		return attempt, nil
	case problems.Has(plan.CheckFailed):
		e.tell("step %s: %s", e.brief.ID, problems)
		return e.report(ctx, blockedBy(reasonCheckFailed, "The call was made, and then a check failed."))
	case problems.Has(plan.OutputInvalid):
		refused := blockedBy(reasonInvalidOutput,
			"The call was made, but its output does not fit output_schema. %s", problems)
		refused.Output = report.Output
		return e.report(ctx, refused)
	}
	return attempt, err
}

func blockedBy(reason, format string, args ...any) plan.Report {
	return plan.Report{Status: plan.Blocked, Reason: reason, Result: fmt.Sprintf(format, args...)}
}

// callAndJudge makes the call if it may, and says what came of the step.
func (e *execution) callAndJudge(ctx context.Context) (plan.Report, error) {
	var call toolcall.Call
	if json.Unmarshal(e.brief.ResolvedCall, &call) != nil {
		return blockedBy(toolcall.ReasonMissingValue, "Its call lacks a value that it refers to."), nil
	}
	tool := e.Tools.Find(call.Tool)
	if tool == nil {
		return plan.Report{}, append(plan.Refuse(plan.ModelUnavailable, "", "The step's call cannot be made here."),
			e.vetTools([]string{call.Tool}, "step "+text.Quote(e.brief.ID))...)
	}
	if result, ok := e.unreportedAnswer(tool, call); ok {
		e.tell("step %s: %s was called before the interruption, and is not called again", e.brief.ID, tool.Name)
		return e.judge(ctx, tool, result)
	}
	if problems := vetArguments(tool, call.Arguments, nil, "arguments"); problems != nil {
		return blockedBy(reasonInvalidArguments, "The call to %s was not made. %s", tool.Name, problems), nil
	}
	if doubt, err := e.hostMayHaveCalled(ctx, tool); doubt || err != nil {
		return blockedBy(reasonInterrupted, "Another agent held this step, and may have made its call to %s. "+
			"Find out whether it took effect before the step is tried again.", tool.Name), err
	}
	if e.needsApproval(tool) {
		return plan.Report{
			Status: plan.NeedsApproval,
			Result: fmt.Sprintf("A value from another step goes into %s, which is not read-only.", tool.Name),
		}, nil
	}
	result, err := e.useTool(ctx, tool, string(call.Arguments))
	if err != nil {
		return plan.Report{}, err
	}
	return e.judge(ctx, tool, result)
}

// needsApproval is for a call into which an outside value could put an effect that nobody planned.
func (e *execution) needsApproval(tool *toolbox.Tool) bool {
	template, _ := toolcall.Parse(e.brief.Call) // it has been resolved
	free := slices.ContainsFunc(e.FreeTools, func(name string) bool { return e.Tools.Find(name) == tool })
	return len(template.References) > 0 && !tool.ReadOnly && !free && !e.brief.Approved
}

// unreportedAnswer returns the answer to this very call, if a crash came between that and its report.
func (e *execution) unreportedAnswer(tool *toolbox.Tool, call toolcall.Call) (toolbox.Result, bool) {
	for _, last := range lastOf(e.brief.Trajectory, 1) {
		same := last.Tool == tool.Name && last.Arguments == canonical(string(call.Arguments))
		if same && !tool.ReadOnly && !last.Reported && !last.Ended.IsZero() && last.Result != notCalled {
			return toolbox.Result{Text: last.Result, IsError: last.IsError, Output: last.Output}, true
		}
	}
	return toolbox.Result{}, false
}

// hostMayHaveCalled is true where a run has taken the step over from a host, whose calls leave no record.
func (e *execution) hostMayHaveCalled(ctx context.Context, tool *toolbox.Tool) (doubt bool, err error) {
	if tool.ReadOnly || !e.brief.Resumed || !strings.HasPrefix(e.args.Agent, agentPrefix) {
		return false, nil
	}
	err = e.Engine.View(ctx, e.args.PlanID, func(p *plan.Plan, _ time.Time) error {
		doubt = true
		for seq := p.Events; seq > 0; seq-- {
			event := p.Event(seq)
			if event.StepID != e.brief.ID || event.Kind != plan.EventTaken {
				continue
			}
			// Runs may have passed it on among themselves since it was last at rest.
			if byRun := strings.HasPrefix(event.Agent, agentPrefix); !byRun || event.Explanation == "" {
				doubt = !byRun
				break
			}
		}
		return nil
	})
	return doubt, err
}

// asStepResult parts an answer into a step's result and output, in the form that the trajectory keeps.
func (e *execution) asStepResult(result toolbox.Result) toolbox.Result {
	if result.TooLarge {
		result.Text += notKept
	} else if result.Output != "" && !result.IsError {
		result.Text = strings.TrimSpace(strings.TrimSuffix(result.Text, result.Output))
		if json.Valid([]byte(result.Text)) && canonical(result.Text) == canonical(result.Output) {
			result.Text = ""
		}
	}
	return result
}

// judge turns an answer into a report. Only a read-only tool is tried again after an error.
func (e *execution) judge(ctx context.Context, tool *toolbox.Tool, result toolbox.Result) (plan.Report, error) {
	if result.IsError {
		report := blockedBy(reasonToolError, "The tool %s failed: %s", tool.Name, result.Text)
		if tool.ReadOnly {
			report.Status = plan.Failed
		}
		return report, nil
	}
	if strings.HasSuffix(result.Text, notKept) {
		if needed, err := e.outputIsNeeded(ctx); needed || err != nil {
			return blockedBy(reasonTooLarge, "The call was made, but %s answered with more than a step's output holds "+
				"(%d KiB). Ask it for less.", tool.Name, toolcall.MaxBytes>>10), err
		}
	}
	report := plan.Report{Status: plan.Completed, Result: result.Text}
	if e.brief.DoneWhen != "" {
		report.Evidence = fmt.Sprintf("The tool %s answered without an error.", tool.Name)
	}
	switch {
	case json.Valid([]byte(result.Output)):
		report.Output = json.RawMessage(result.Output)
	case text.Blank(result.Text) || e.brief.OutputSchema != nil:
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
func (e *execution) outputIsNeeded(ctx context.Context) (needed bool, err error) {
	err = e.Engine.View(ctx, e.args.PlanID, func(p *plan.Plan, _ time.Time) error {
		needed = e.brief.OutputSchema != nil || slices.ContainsFunc(p.Steps, func(s *plan.Step) bool {
			if s.Status == plan.Skipped || !slices.Contains(s.DependsOn, e.brief.ID) {
				return false
			}
			template, _ := toolcall.Parse(p.Spec(s).Call) // a step with no call refers to nothing
			return slices.Contains(template.Sources(), e.brief.ID)
		})
		return nil
	})
	return needed, err
}

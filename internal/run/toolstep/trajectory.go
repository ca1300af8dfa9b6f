package toolstep

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// quotedBytes is how much of a call's arguments a report quotes.
const quotedBytes = 2000

// inDoubt is a call that may or may not have had its effect, and that is not
// safe to make again.
type inDoubt struct {
	index int
	call  plan.ToolCall
}

func (d inDoubt) Error() string {
	return fmt.Sprintf("Call %d of the trajectory, to %s, began and never ended.", d.index+1, d.call.Tool)
}

// doubted is the output of the report that blocks a step for a call in doubt. Calls count from 1.
type doubted struct {
	Call int `json:"call_in_doubt"`
}

func (d inDoubt) isReportedIn(failure plan.Failure) bool {
	var output doubted
	return failure.Reason == run.ReasonInterrupted && json.Unmarshal(failure.Output, &output) == nil &&
		output.Call == d.index+1
}

func interruptedReport(doubt inDoubt) plan.Report {
	return plan.Report{
		Status: plan.Blocked, Reason: run.ReasonInterrupted, Output: text.JSON(doubted{doubt.index + 1}),
		Result: fmt.Sprintf("A call to the tool %s began and never ended, and was not repeated: the tool is not "+
			"marked as safe to repeat. Find out whether it took effect before the step is tried again. "+
			"Its arguments: %s", doubt.call.Tool, text.Clip(doubt.call.Arguments, quotedBytes)),
	}
}

// mayRepeat is stricter for a tool step, where no model looks at how things stand before it calls again.
func (a *Attempt) mayRepeat(tool *toolbox.Tool) bool {
	return tool.ReadOnly || tool.Repeatable && a.Brief.Call == nil
}

// callInDoubt returns such a call, unless it has blocked the step before:
// whoever unblocked the step then has decided to go on.
func (a *Attempt) callInDoubt() (inDoubt, bool) {
	for i, call := range a.Brief.Trajectory {
		if tool := a.Tools.Find(call.Tool); !call.Ended.IsZero() || tool != nil && a.mayRepeat(tool) {
			continue
		}
		if doubt := (inDoubt{i, call}); !slices.ContainsFunc(a.Brief.Failures, doubt.isReportedIn) {
			return doubt, true
		}
	}
	return inDoubt{}, false
}

// Recall lets a resumed attempt answer a call from the record, if it was made before the interruption.
func (a *Attempt) Recall(p *plan.Plan) { a.finished = callsBeforeInterruption(p, a.Brief) }

// callsBeforeInterruption returns the calls that succeeded in the attempt that
// a brief resumes. Each take since the step was last at rest raised its claim.
func callsBeforeInterruption(p *plan.Plan, brief *plan.Brief) []plan.ToolCall {
	if !brief.Resumed || len(brief.Trajectory) == 0 {
		return nil
	}
	claimBefore := brief.Claim
	for seq := p.Events; seq > 0; seq-- {
		event := p.Event(seq)
		if event.StepID != brief.ID || event.Kind == plan.EventCheckFailed {
			continue
		}
		if event.Kind != plan.EventTaken {
			break
		}
		claimBefore--
	}
	return slices.DeleteFunc(slices.Clone(brief.Trajectory), func(call plan.ToolCall) bool {
		return call.Claim <= claimBefore || call.Ended.IsZero() || call.IsError
	})
}

// Use records a call before it is made and after, so that a crash leaves
// word of it. One that finished before a crash is answered from that record.
func (a *Attempt) Use(ctx context.Context, tool *toolbox.Tool, arguments string) (toolbox.Result, error) {
	call := plan.ToolCall{Tool: tool.Name, Arguments: text.Clip(Canonical(arguments), validate.MaxTextBytes), Claim: a.Brief.Claim}
	same := func(old plan.ToolCall) bool { return old.Tool == call.Tool && old.Arguments == call.Arguments }
	if i := slices.IndexFunc(a.finished, same); i >= 0 && !tool.Repeatable {
		result := toolbox.Result{Text: a.finished[i].Result}
		a.finished = slices.Delete(a.finished, i, i+1)
		a.Progress.Tell("step %s: %s was called before the interruption, and is not called again", a.Brief.ID, tool.Name)
		return result, nil
	}

	if ctx.Err() != nil {
		return toolbox.Result{}, context.Cause(ctx)
	}
	index, err := a.Engine.RecordToolCall(ctx, a.Args.PlanID, a.Brief.ID, a.Args.Agent, -1, call)
	if err != nil {
		return toolbox.Result{}, err
	}
	if ctx.Err() != nil { // the record may have waited for the store
		call.Result, call.IsError = "The tool was not called: the work was stopped first.", true
		call.Reported = true // it leaves no answer for a later attempt to report
		_, err = a.Engine.RecordToolCall(ctx, a.Args.PlanID, a.Brief.ID, a.Args.Agent, index, call)
		return toolbox.Result{}, cmp.Or(err, context.Cause(ctx))
	}
	ctx = jobs.Finishing(ctx)
	a.Progress.Tell("step %s calls %s", a.Brief.ID, tool.Name)
	result, err := tool.Call(ctx, []byte(arguments))
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case !a.mayRepeat(tool):
		a.Progress.Tell("step %s: %v", a.Brief.ID, err)
		return result, inDoubt{index, call}
	default:
		result = toolbox.Result{Text: err.Error(), IsError: true}
	}
	if a.Brief.Call != nil {
		result = a.asStepResult(result)
		call.Output, call.TooLarge = result.Output, result.TooLarge
	}
	call.Result, call.IsError = result.Text, result.IsError
	// Even in an interrupted run, an answer that came settles the call.
	_, err = a.Engine.RecordToolCall(context.WithoutCancel(ctx), a.Args.PlanID, a.Brief.ID, a.Args.Agent, index, call)
	return result, err
}

// Canonical spells valid JSON in one way, at every depth, so that a call can be
// recognised when it is made again.
func Canonical(valid string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(valid))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return string(text.JSON(value))
}

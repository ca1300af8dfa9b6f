// Package toolstep makes the calls of steps to the operator's tool servers: the one call that a tool step is, and
// those that a model asks for. Each is recorded, so that none with an effect is made twice.
package toolstep

import (
	"context"
	"errors"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

// The reasons with which a step is blocked here.
const (
	ReasonToolError        = "tool_error"
	ReasonTooLarge         = "too_large"
	ReasonTooManyCalls     = "too_many_calls"
	ReasonInvalidArguments = "invalid_arguments"
	ReasonInvalidOutput    = "invalid_output"
	ReasonCheckFailed      = "check_failed"
)

// Caller makes calls for the steps of an engine's plans.
type Caller struct {
	Engine *engine.Engine
	Tools  *toolbox.Toolbox
	// FreeTools may take values from other steps without a person's approval.
	FreeTools []string
	Progress  run.Progress
}

// Before returns a worker that does tool steps itself, and leaves all else to another.
func (c Caller) Before(others run.Worker) run.Worker { return worker{others, c} }

type worker struct {
	run.Worker
	caller Caller
}

func (w worker) Vet(spec plan.Spec, where string) plan.Refusal {
	return append(w.Worker.Vet(spec, where), w.caller.VetCall(spec.Call, where+" call")...)
}

func (w worker) Do(ctx context.Context, job run.Job) (run.Outcome, error) {
	a := &Attempt{Caller: w.caller, Job: job}
	if call, ok := a.callInDoubt(); ok {
		return a.Report(ctx, interruptedReport(call))
	}
	if job.Brief.Call != nil {
		return a.makeCall(ctx)
	}
	return w.Worker.Do(ctx, job)
}

// Attempt is an attempt at a step, during which tools may be called.
type Attempt struct {
	Caller
	run.Job
	// finished are the calls that succeeded before an interruption.
	finished []plan.ToolCall
}

// Stopped blocks the step if the error of a call is the step's own fault, and otherwise returns that error.
func (a *Attempt) Stopped(ctx context.Context, cause error) (run.Outcome, error) {
	if doubt, ok := errors.AsType[inDoubt](cause); ok {
		return a.Report(ctx, interruptedReport(doubt))
	}
	if full := plan.Problems(cause); full.Has(plan.TooLarge) { // the trajectory
		return a.Report(ctx, blockedBy(ReasonTooManyCalls, "%s", full[0].Message))
	}
	return run.Outcome{}, cause
}

// Report ends the attempt.
func (a *Attempt) Report(ctx context.Context, report plan.Report) (run.Outcome, error) {
	return a.Job.Report(ctx, a.Engine, a.Progress, report)
}

// Package run carries a plan out: one scheduler hands its steps to a Worker, within budgets and through outages.
// All that either does goes through the engine, under the same rules as a host's calls.
package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
	"github.com/planstep/planstep/validate"
)

// Worker does the work that a run hands out, several pieces at once. Any method may return an *Outage.
type Worker interface {
	// Plan stores a new plan for a draft that has no steps, and returns its id.
	Plan(ctx context.Context, draft plan.Draft) (string, error)
	// Vet refuses a step that could only fail here, before anything is spent.
	Vet(spec plan.Spec, where string) plan.Refusal
	// Do makes one attempt at a step, and records what came of it. After an error the step is still in progress, and
	// no failure is counted against it.
	Do(ctx context.Context, job Job) (Outcome, error)
	// Revise looks at the plan again, and reports whether that changed it.
	Revise(ctx context.Context, planID string, why Trigger) (bool, error)
	// Answer writes the plan's answer, and stores nothing.
	Answer(ctx context.Context, planID string) (string, error)
	// Probe returns nil if work can go on after an outage.
	Probe(ctx context.Context) error
}

// Job is a step that has been taken.
type Job struct {
	// Args say for whom: the plan, the agent and its folder.
	Args  validate.ExecuteArgs
	Brief *plan.Brief
	// Slot is the worker's number, from 1. It is this job's alone until it enters a phase that needs no worker.
	Slot int
	// Priority is the length of the longest path of steps that begins with this one.
	Priority int
	// Enter tells the scheduler how far the job has come. It is nil outside a run.
	Enter func(plan.Phase)
}

// Report reports the job's step. It waits for the step's checks, however long they take and though a host cancels.
func (j Job) Report(ctx context.Context, e *engine.Engine, progress Progress, report plan.Report) (Outcome, error) {
	ctx = jobs.Finishing(ctx)
	report.StepID, report.Claim, report.Delegated = j.Brief.ID, &j.Brief.Claim, true
	report.TakeNext = new(j.Args.TakeNext != nil && *j.Args.TakeNext)
	args := validate.ExecuteArgs{PlanID: j.Args.PlanID, Agent: j.Args.Agent, Dir: j.Args.Dir, Report: report}
	for {
		turn, err := e.Report(ctx, args)
		switch {
		case !turn.Checking || err != nil:
			return Outcome{Turn: turn, Report: report}, err
		case ctx.Err() != nil:
			return Outcome{}, context.Cause(ctx)
		}
		progress.Tell("step %s: its checks are still running", j.Brief.ID)
	}
}

// Outcome is how one attempt at a step ended. A step that it leaves in progress is handed out again.
type Outcome struct {
	engine.Turn
	// Report is what the engine accepted, or last recorded as a failure.
	Report plan.Report
}

// Summary returns the step's status, or failed for one that is ready again, and the words that go with it.
func (o Outcome) Summary() (plan.Status, string) {
	switch {
	case o.CheckFailure != nil:
		// Its remedy is for the next host, and not for the person who watches.
		return o.Status, o.CheckFailure.For(func(remedy.Remedy) string { return "" })[0].Message
	case o.Status == plan.Pending:
		return plan.Failed, o.Report.Result
	}
	return o.Status, o.Report.Result
}

// The reasons of a failure that the scheduler acts on.
const (
	// ReasonInterrupted is for a tool call that may or may not have had its effect.
	ReasonInterrupted = "interrupted_call"
	// ReasonDenied is what a person's refusal is recorded with.
	ReasonDenied = "denied"
)

// NewAgent returns a name that no agent has had, so that its bearer is given every message.
func NewAgent() string { return plan.RunAgentPrefix + strings.ToLower(rand.Text()[:5]) }

// MovedOn reports whether a refusal only says that someone else has taken or changed the step.
func MovedOn(err error) bool {
	return slices.ContainsFunc([]plan.Code{
		plan.StaleClaim, plan.StepHeld, plan.StepCompleted, plan.StepBlocked, plan.StepSkipped, plan.ApprovalRequired,
		plan.PrerequisiteUnmet, plan.PlanClosed,
	}, plan.Problems(err).Has)
}

// Progress is told what happens, from any goroutine, in lines that are safe to print. It may be nil.
type Progress func(string)

// Tell words one line. A refusal among its arguments comes worded for a model, and is worded again for a person.
func (p Progress) Tell(format string, args ...any) {
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			args[i] = plan.Reworded(err, advice.Terminal)
		}
	}
	if p != nil {
		p(text.Clip(text.Line(secret.MaskKnown(fmt.Sprintf(format, args...))), 400))
	}
}

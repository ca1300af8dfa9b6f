// Package model is the worker whose roles are models: they plan, review, execute, replan and write the answer.
package model

import (
	"context"
	"slices"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

// Worker is safe for concurrent use. Its Caller has the engine and the tools.
type Worker struct {
	toolstep.Caller
	Team    *llm.Team
	Prompts *prompts.Roles
	// MaxToolCalls bounds one attempt at a step, and one review.
	MaxToolCalls int
	// ToolSteps invites planners to write steps that have a call.
	ToolSteps bool
	// forHost says that a host, whose tools are not known, may do the steps.
	forHost bool
}

// Scheduler returns one that has this worker do everything but tool steps.
func (w *Worker) Scheduler(options run.Options) *run.Scheduler {
	return &run.Scheduler{Options: options, Engine: w.Engine, Worker: w.Before(w), Progress: w.Progress}
}

// Vet refuses a step that names a tool which no server offers.
func (w *Worker) Vet(spec plan.Spec, where string) plan.Refusal { return w.VetNames(spec.Tools, where) }

// Probe has nothing to do: the client of a model retries by itself, and reports no outage.
func (w *Worker) Probe(context.Context) error { return nil }

func isAny(problems plan.Refusal, codes ...plan.Code) bool {
	return slices.ContainsFunc(codes, problems.Has)
}

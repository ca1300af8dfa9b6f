// Package run has models plan, review, execute, replan and aggregate. All
// that they do goes through the engine, under the same rules as a host's calls.
package run

import (
	"fmt"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

// Runner is safe for concurrent use if Progress is.
type Runner struct {
	Engine  *engine.Engine
	Team    *llm.Team
	Prompts *prompts.Roles
	Tools   *toolbox.Toolbox
	// Host, if set, takes the place of the team.
	Host Host
	// forHost says that a host, whose tools are not known, may do the steps.
	forHost bool
	// MaxToolCalls bounds one attempt at a step, and one review.
	MaxToolCalls int
	// ToolSteps invites planners to write steps that have a call.
	ToolSteps bool
	// FreeTools may take values from other steps without a person's approval.
	FreeTools []string
	// Progress, if set, is told what happens in lines that are safe to print.
	Progress func(string)
}

func (r *Runner) tell(format string, args ...any) {
	if r.Progress != nil {
		r.Progress(text.Clip(text.Line(secret.MaskKnown(fmt.Sprintf(format, args...))), 400))
	}
}

// vetTools refuses the names that no tool server offers.
func (r *Runner) vetTools(names []string, where string) plan.Refusal {
	if r.Host != nil {
		return nil // the names are of its own tools
	}
	var known []string
	for _, tool := range r.Tools.Tools() {
		known = append(known, tool.Name)
	}
	var problems plan.Refusal
	for _, name := range toolcall.WithoutShell(names) {
		switch {
		case known == nil:
			problems.Add(plan.InvalidArguments, where, "There is no tool %s: no tool server is connected (--mcp-config), so a step that a model does can name none.", text.Quote(name))
		case r.Tools.Find(name) == nil:
			problems.Add(plan.InvalidArguments, where, "There is no tool %s.%s The tools are %s.", text.Quote(name), text.Suggest(name, known), text.List(known))
		}
	}
	return problems
}

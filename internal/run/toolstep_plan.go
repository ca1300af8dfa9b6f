package run

import (
	"context"
	"encoding/json"
	"time"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

// This file is what planning and replanning need to know of tool steps.

const toolStepsNote = `A step that is exactly one tool call can have "call": {"tool": NAME, "arguments": {…}} ` +
	`in place of "tools". It is then made with no model, which is faster and cheaper, and what the tool returns is its ` +
	`output. Anywhere in the arguments, {"$from": "2", "path": "/user/id"} stands for that part of step 2's output ` +
	`(a JSON Pointer; without "path", all of it) and makes step 2 a prerequisite, ` +
	`{"$text": ["Dear ", {"$from": "2", "path": "/name"}]} builds a string, and {"$literal": …} is taken as it stands. ` +
	`Give such a step "depends_on": [] unless it must also wait for a step that it does not refer to. ` +
	`Use a path only where you know the shape of the output: a step with no call has one only by "output_schema".`

// maxShownSchema bounds each schema in a planner's prompt.
const maxShownSchema = 8 << 10

// describeToolSteps tells a planner how to write tool steps, with each tool's schemas.
func (r *Runner) describeToolSteps() string {
	if !r.writesToolSteps() {
		return ""
	}
	var p passage
	p.WriteString(toolStepsNote)
	for _, tool := range r.Tools.Tools() {
		p.add("- "+tool.Name+" takes", text.Clip(string(text.JSON(tool.Parameters)), maxShownSchema))
		if tool.Returns != nil {
			p.add("  and returns", text.Clip(string(text.JSON(tool.Returns)), maxShownSchema))
		}
	}
	return p.String()
}

func (r *Runner) writesToolSteps() bool { return r.ToolSteps && len(r.Tools.Tools()) > 0 }

// vetCall refuses a call to a tool that does not exist, and the arguments that are known and that it would not take.
func (r *Runner) vetCall(call json.RawMessage, where string) plan.Refusal {
	template, err := toolcall.Parse(call)
	if err != nil {
		return nil // there is no call, or the validator has refused it
	}
	tool := r.Tools.Find(template.Tool)
	if tool == nil {
		return r.vetTools([]string{template.Tool}, where)
	}
	arguments, unknown := template.Known()
	return vetArguments(tool, arguments, unknown, schema.Member(where, "arguments"))
}

// vetArguments leaves it to the tool where its schema cannot be used, as one with a lookahead cannot.
func vetArguments(tool *toolbox.Tool, arguments json.RawMessage, unknown [][]string, where string) plan.Refusal {
	violations, _ := schema.MatchKnown(tool.Parameters, arguments, where, unknown)
	var problems plan.Refusal
	for _, v := range violations {
		problems.Add(plan.InvalidArguments, v.Where, "%s", v.Message)
	}
	return problems
}

// lacksValue is true for a step that the plan itself blocked, with no attempt that a run could see end.
func lacksValue(p *plan.Plan, s *plan.Step) bool {
	reason := lastReason(p, s)
	return reason == toolcall.ReasonMissingValue || reason == toolcall.ReasonValuesTooLarge
}

// noteStarved makes a trigger of each such step, once for each time that it is blocked.
func (r *run) noteStarved(ctx context.Context) error {
	return r.Engine.View(ctx, r.planID, func(p *plan.Plan, _ time.Time) error {
		for _, s := range p.Steps {
			if !lacksValue(p, s) || r.starved[s.ID] == s.Epoch {
				continue
			}
			r.starved[s.ID] = s.Epoch
			r.tell("step %s blocked: %s", s.ID, lastFailure(p.Work(s)))
			if r.Replan != Never {
				r.triggers = append(r.triggers, trigger{kind: stepBlocked, stepID: s.ID})
			}
		}
		return nil
	})
}

package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

// How much of a step's past, and of a tool's description, a model is shown.
const (
	recentFailures = 3
	recentCalls    = 20
	excerptBytes   = 2000
	summaryBytes   = 300
)

// passage builds text out of labelled parts, and leaves out the empty ones.
type passage struct{ strings.Builder }

func (p *passage) add(label, value string) {
	if value != "" {
		fmt.Fprintf(p, "\n%s: %s", label, value)
	}
}

// describeTask is the value of {task}.
func describeTask(goal, constraints string) string {
	var p passage
	p.WriteString(goal)
	p.add("Constraints", constraints)
	return p.String()
}

// toldOtherwise are the fields that an executor learns of as its heading, as
// the tools that it is given, and as a person's decision.
var toldOtherwise = []string{"title", "tools", "approval"}

// executorLabels say what a field asks of an executor, where its own label does not.
var executorLabels = map[string]string{
	"done_when":     "Done when (show it in evidence)",
	"checks":        "Checks that must then pass",
	"output_schema": "JSON Schema for output",
}

// describeStep is the value of {step}.
func describeStep(brief *plan.Brief) string {
	var p passage
	p.WriteString(brief.Title)
	for _, field := range plan.Fields() {
		if !slices.Contains(toldOtherwise, field.Name) {
			p.add(cmp.Or(executorLabels[field.Name], field.Label), field.Text(brief.Spec))
		}
	}
	p.addLongJob(brief)
	if brief.Approved {
		p.add("Approval", "a person has approved this step, so do not ask again")
		p.add("What they were asked", text.Clip(brief.HoldReason, excerptBytes))
	}
	p.addQuestions(brief.Questions)
	p.addMessages(brief.Messages)
	p.add("Why it is done again", brief.Explanation)
	p.add("Its result before", text.Clip(brief.PreviousResult, excerptBytes))
	for _, failure := range lastOf(brief.Failures, recentFailures) {
		p.add("An earlier attempt failed", text.Clip(failure.Result, excerptBytes))
		for _, run := range failure.CheckRuns {
			if !run.Passed {
				p.add(fmt.Sprintf("Its check %s ended with exit code %d", run.Name, run.ExitCode), run.Output)
			}
		}
	}
	if brief.Resumed {
		p.add("Note", "this step was begun before and may be partly done; repeat nothing that has had its effect")
	}
	p.addCalls("Earlier tool call", brief.Trajectory, excerptBytes)
	return p.String()
}

func (p *passage) addCalls(label string, calls []plan.ToolCall, resultBytes int) {
	for _, call := range lastOf(calls, recentCalls) {
		outcome := "returned " + text.Clip(cmp.Or(call.Result, call.Output), resultBytes)
		if call.Ended.IsZero() {
			outcome = "was never seen to end"
		} else if call.IsError {
			outcome += " (an error)"
		}
		p.add(label, fmt.Sprintf("%s %s %s", call.Tool, text.Clip(call.Arguments, summaryBytes), outcome))
	}
}

// addAttempts tells what was tried for a step that is not done, since that may have had its effects.
func (p *passage) addAttempts(step plan.DocumentStep) {
	p.add("Its result before it was reopened", text.Clip(step.PreviousResult, excerptBytes))
	failures := lastOf(step.Failures, recentFailures)
	for i, failure := range failures {
		label := "Earlier failure"
		if i == len(failures)-1 {
			label = "Last failure"
		}
		p.add(label, text.Clip(failure.Result, excerptBytes))
		for _, run := range failure.CheckRuns {
			if !run.Passed {
				p.add("Its check "+run.Name, run.Outcome())
			}
		}
	}
	p.addCalls("Tool call that it made", step.Trajectory, summaryBytes)
}

// describeSkippedGates ends the value of {results}, where a gate shows less than it seems to.
func describeSkippedGates(p *plan.Plan) string {
	var told passage
	for _, s := range p.Steps {
		if s.Status == plan.Skipped {
			told.add("\nStep "+s.ID+" was skipped without passing its gates", strings.Join(p.Gates(s), ", "))
		}
	}
	told.add("\nChecks that passed before any work was done", strings.Join(p.Charter().PassedAtStart, ", "))
	return told.String()
}

func lastOf[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

// describeResults is the value of {previous_results} and {results}.
func describeResults(steps []plan.DocumentStep) string {
	if len(steps) == 0 {
		return "(none)"
	}
	parts := make([]string, len(steps))
	for i, step := range steps {
		var p passage
		fmt.Fprintf(&p, "Step %s: %s", step.ID, step.Title)
		switch step.Status {
		case plan.Completed:
			p.add("Result", step.Result)
			p.add("Evidence", step.Evidence)
			p.add("Output", string(step.Output))
		case plan.Skipped:
			p.add("Not done", strings.TrimSpace("it was skipped. "+step.Explanation))
			p.addAttempts(step)
		default:
			p.add("Not done", "it is "+string(step.Status))
			p.addAttempts(step)
		}
		parts[i] = p.String()
	}
	return strings.Join(parts, "\n\n")
}

// describeTools tells a planner what its steps may name.
func describeTools(tools []*toolbox.Tool) string {
	if len(tools) == 0 {
		return `There are no tools for steps to name: leave "tools" out.`
	}
	var p passage
	p.WriteString(`Whoever does a step can call only the tools that the step lists in "tools". These exist:`)
	for _, tool := range tools {
		fmt.Fprintf(&p, "\n- %s: %s", tool.Name, text.Clip(text.Line(tool.Description), summaryBytes))
	}
	return p.String()
}

// jsonLines is the value of {plan}: one step a line.
func jsonLines[T any](steps []T) string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = string(text.JSON(step))
	}
	return strings.Join(lines, "\n")
}

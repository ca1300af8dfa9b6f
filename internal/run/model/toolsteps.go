package model

import "github.com/planstep/planstep/internal/sys/text"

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
func (w *Worker) describeToolSteps() string {
	if !w.writesToolSteps() {
		return ""
	}
	var p passage
	p.WriteString(toolStepsNote)
	for _, tool := range w.Tools.Tools() {
		p.add("- "+tool.Name+" takes", text.Clip(string(text.JSON(tool.Parameters)), maxShownSchema))
		if tool.Returns != nil {
			p.add("  and returns", text.Clip(string(text.JSON(tool.Returns)), maxShownSchema))
		}
	}
	return p.String()
}

func (w *Worker) writesToolSteps() bool { return w.ToolSteps && len(w.Tools.Tools()) > 0 }

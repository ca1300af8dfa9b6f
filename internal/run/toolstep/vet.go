package toolstep

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

// VetNames refuses the names that no tool server offers.
func (c Caller) VetNames(names []string, where string) plan.Refusal {
	var known []string
	for _, tool := range c.Tools.Tools() {
		known = append(known, tool.Name)
	}
	var problems plan.Refusal
	for _, name := range toolcall.WithoutShell(names) {
		switch {
		case known == nil:
			problems.Add(plan.InvalidArguments, where, "There is no tool %s: no tool server is connected "+
				"(--mcp-config), so a step that a model does can name none.", text.Quote(name))
		case c.Tools.Find(name) == nil:
			problems.Add(plan.InvalidArguments, where, "There is no tool %s.%s The tools are %s.",
				text.Quote(name), text.Suggest(name, known), text.List(known))
		}
	}
	return problems
}

// VetCall refuses a call to a tool that does not exist, and the arguments that are known and that it would not take.
func (c Caller) VetCall(call json.RawMessage, where string) plan.Refusal {
	template, err := toolcall.Parse(call)
	if err != nil {
		return nil // there is no call, or the validator has refused it
	}
	tool := c.Tools.Find(template.Tool)
	if tool == nil {
		return c.VetNames([]string{template.Tool}, where)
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

package model

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

// This file is the part of the replanner's view that is about tools. Each name
// in it is that of a configured tool, whatever spelling was recorded.

// maxWantedTools bounds the tools that one report asks for.
const maxWantedTools = 10

type callFacts struct {
	Tool string `json:"tool"`
	OK   bool   `json:"ok"`
}

// withTools adds what a step's attempts called and asked for.
func (facts stepFacts) withTools(step plan.DocumentStep, tools *toolbox.Toolbox) stepFacts {
	for _, call := range lastOf(step.Trajectory, recentCalls) {
		if tool := tools.Find(call.Tool); tool != nil {
			facts.Calls = append(facts.Calls, callFacts{tool.Name, !call.Ended.IsZero() && !call.IsError})
		}
	}
	var wanted []string
	for _, failure := range openFailures(step) {
		wanted = append(wanted, failure.WantedTools...)
	}
	facts.WantedTools = lackedTools(tools, wanted, step.Tools)
	return facts
}

// lackedTools returns the configured tools among those wanted that a step does not have.
func lackedTools(tools *toolbox.Toolbox, wanted, has []string) (names []string) {
	for _, name := range wanted {
		tool := tools.Find(name)
		given := slices.ContainsFunc(has, func(own string) bool { return tools.Find(own) == tool })
		if tool != nil && !given && !slices.Contains(names, tool.Name) && len(names) < maxWantedTools {
			names = append(names, tool.Name)
		}
	}
	return names
}

// describeOtherTools tells an executor what it may ask for.
func describeOtherTools(all, offered []*toolbox.Tool) string {
	var names []string
	for _, tool := range all {
		if !slices.Contains(offered, tool) {
			names = append(names, tool.Name)
		}
	}
	if names == nil {
		return ""
	}
	return `If the step needs a tool that you were not given, report "blocked" and name it in "wanted_tools". ` +
		`These exist: ` + strings.Join(names, ", ") + "."
}

package tools

import (
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/llm"
)

// annotations say what a tool can do on this server. planstep's own changes destroy nothing, since the history
// keeps what they replace. Other servers' tools are not opened until they are needed, so any of them might.
func (t tool) annotations(a *app.App) mcp.ToolAnnotation {
	var destructive, openWorld bool
	if team := a.Models.Team(); a.Settings.MCPConfig != "" {
		switch t.name {
		case executeStep.name: // with auto, a model's calls and a tool step's
			destructive = team.Has(llm.Execution)
			openWorld = destructive
		case createPlan.name: // a plan's reviewer gets the tools that only read
			openWorld = team.Has(llm.Planning) && team.Has(llm.Review)
		}
	}
	// Left unset these mean destructive and open-world, which some hosts refuse to call.
	return mcp.ToolAnnotation{ReadOnlyHint: &t.readOnly, DestructiveHint: &destructive, OpenWorldHint: &openWorld}
}

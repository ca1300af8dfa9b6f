// Package chat shows the inspector's page inside a conversation, in hosts that declare MCP Apps.
// It carries the desk's operations as two tools, which only the page is meant to call.
package chat

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
)

const (
	pageURI  = "ui://planstep/plan.html"
	pageType = "text/html;profile=mcp-app"

	// ReadTool is the one that the page polls.
	ReadTool = "view_read"
	actTool  = "view_act"
)

// showsThePage are the tools whose calls a host shows the page for. With execute_step there would be one for each step.
var showsThePage = []string{"create_plan", "get_plan"}

const (
	callMembers = `"operation":{"type":"string"},"plan_id":{"type":"string"},"request":{"type":"object"}`
	readSchema  = `{"type":"object","properties":{` + callMembers + `},"required":["operation","plan_id","request"]}`
	actSchema   = `{"type":"object","properties":{` + callMembers + `,"token":{"type":"string"}},` +
		`"required":["operation","plan_id","request","token"]}`
)

// Edge is what only the server knows of a call.
type Edge struct {
	// Engine acts for the call's caller.
	Engine func(context.Context) *engine.Engine
	// Refused is told why a call was refused.
	Refused func(context.Context, plan.Refusal)
}

// Register adds the page and its tools to a server, which must have Filter as a tool filter.
func Register(s *server.MCPServer, hooks *server.Hooks, edge Edge) {
	s.AddTool(pageTool(ReadTool, readSchema, true), edge.handler(carrier.read))
	s.AddTool(pageTool(actTool, actSchema, false), edge.handler(carrier.act))
	s.AddResource(mcp.NewResource(pageURI, "Plan view", mcp.WithMIMEType(pageType)), readPage)
	hooks.AddAfterListResources(hidePage)
	hooks.AddAfterInitialize(afterHandshake)
	hooks.AddAfterDiscover(afterDiscovery)
}

func hidePage(ctx context.Context, _ any, _ *mcp.ListResourcesRequest, list *mcp.ListResourcesResult) {
	if !Declared(ctx) {
		list.Resources = slices.DeleteFunc(list.Resources, func(r mcp.Resource) bool { return r.URI == pageURI })
	}
}

func pageTool(name, schema string, readOnly bool) mcp.Tool {
	const description = "For the plan's view only. An agent has no use for it."
	tool := mcp.NewToolWithRawSchema(name, description, json.RawMessage(schema))
	tool.Annotations = mcp.ToolAnnotation{
		ReadOnlyHint: &readOnly, DestructiveHint: new(false), OpenWorldHint: new(false),
	}
	tool.Meta = mcp.NewMetaFromMap(map[string]any{"ui": map[string]any{"visibility": []string{"app"}}})
	return tool
}

// Filter points tools to the page for a client that declares MCP Apps. From any other it
// hides the page's tools, and so refuses them too: some hosts would offer them to the model.
func Filter(ctx context.Context, tools []mcp.Tool) []mcp.Tool {
	if !Declared(ctx) {
		return slices.DeleteFunc(tools, func(t mcp.Tool) bool { return t.Name == ReadTool || t.Name == actTool })
	}
	for i, tool := range tools {
		if slices.Contains(showsThePage, tool.Name) {
			// Some hosts read only the flat key.
			meta := map[string]any{"ui": map[string]any{"resourceUri": pageURI}, "ui/resourceUri": pageURI}
			if tool.Meta != nil {
				maps.Copy(meta, tool.Meta.AdditionalFields)
			}
			tools[i].Meta = mcp.NewMetaFromMap(meta)
		}
	}
	return tools
}

func readPage(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	html, err := bundledPage()
	if err != nil {
		return nil, err
	}
	return []mcp.ResourceContents{mcp.TextResourceContents{
		URI: pageURI, MIMEType: pageType, Text: html, Meta: map[string]any{"ui": map[string]any{"prefersBorder": true}},
	}}, nil
}

// Package chattest makes the chat view's calls, as a host that declares MCP Apps passes them on.
package chattest

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

// Host declares MCP Apps.
func Host(era string) mcptest.Host {
	extensions := args{"io.modelcontextprotocol/ui": args{"mimeTypes": []string{"text/html;profile=mcp-app"}}}
	options := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{Extensions: extensions}}
	return mcptest.Host{Era: era, Options: options}
}

// View is the view of one plan.
type View struct {
	T      testing.TB
	Client *mcptest.Client
	PlanID string
}

// Permit is a one-use token, and what it is for.
type Permit struct {
	Operation, Shown, Token string
	StepID                  string `json:"step_id"`
}

func (v View) call(tool string, arguments args) *mcp.CallToolResult {
	v.T.Helper()
	arguments["plan_id"] = v.PlanID
	result, err := v.Client.Session.CallTool(v.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(v.T, err)
	return result
}

// Read returns the permits that come with a read, by operation. None may be in what a host would show its model.
func (v View) Read(operation string, request args) map[string]Permit {
	v.T.Helper()
	result := v.call("view_read", args{"operation": operation, "request": request})
	forModel, err := json.Marshal([]any{result.Content, result.StructuredContent})
	require.NoError(v.T, err)
	require.False(v.T, result.IsError, "%s", forModel)
	sent, err := json.Marshal(result.Meta["planstep/permits"])
	require.NoError(v.T, err)
	var permits []Permit
	require.NoError(v.T, json.Unmarshal(sent, &permits))
	byOperation := map[string]Permit{}
	for _, permit := range permits {
		require.NotContains(v.T, string(forModel), permit.Token)
		byOperation[permit.Operation] = permit
	}
	return byOperation
}

// Decision returns the permit to decide on a step.
func (v View) Decision(stepID string) Permit {
	v.T.Helper()
	return v.Read("next-hold", args{"step": stepID})["decision"]
}

// Act does what a permit says, with more members for its request. It returns the refusal, or nothing.
func (v View) Act(permit Permit, more args) string {
	v.T.Helper()
	request := args{"step_id": permit.StepID}
	if permit.Shown != "" {
		request["token"] = permit.Shown
	}
	maps.Copy(request, more)
	result := v.call("view_act", args{"operation": permit.Operation, "request": request, "token": permit.Token})
	if !result.IsError {
		return ""
	}
	return result.Content[0].(*mcp.TextContent).Text
}

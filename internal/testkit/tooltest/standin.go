package tooltest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/mark3labs/mcp-go/server/servertest"
)

// Stub is one tool of a StandIn.
type Stub struct {
	Name string
	// Schema is that of its arguments. Without one it takes any.
	Schema   string
	ReadOnly bool
	// Answer gets the arguments as they were sent.
	Answer func(arguments string) *mcp.CallToolResult
}

// StandIn is a tool server on loopback whose tools a test defines.
type StandIn struct {
	URL string

	mu    sync.Mutex
	calls []string
}

// StartStandIn serves the tools until the test ends.
func StartStandIn(t testing.TB, stubs ...Stub) *StandIn {
	s := &StandIn{}
	tools := server.NewMCPServer("stand-in", "1", server.WithToolCapabilities(false))
	for _, stub := range stubs {
		if stub.Schema == "" {
			stub.Schema = `{"type":"object"}`
		}
		tool := mcp.NewToolWithRawSchema(stub.Name, "Stands in.", json.RawMessage(stub.Schema))
		tool.Annotations.ReadOnlyHint = &stub.ReadOnly
		tools.AddTool(tool, func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			arguments := string(request.Params.RawArguments)
			s.mu.Lock()
			s.calls = append(s.calls, stub.Name+" "+arguments)
			s.mu.Unlock()
			return stub.Answer(arguments), nil
		})
	}
	web := servertest.NewTestStreamableHTTPServer(tools)
	t.Cleanup(web.Close)
	s.URL = web.URL
	return s
}

// Calls returns each call so far, as the tool's name, a space and the arguments.
func (s *StandIn) Calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Returns is an Answer of structured content, beside a text that does not repeat it.
func Returns(structured string) func(string) *mcp.CallToolResult {
	return func(string) *mcp.CallToolResult {
		return mcp.NewToolResultStructured(json.RawMessage(structured), "Done.")
	}
}

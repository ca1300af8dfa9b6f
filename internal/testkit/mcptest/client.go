package mcptest

import (
	"context"
	"encoding/json"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// The two eras of the protocol: with no handshake, and with one.
const (
	Modern = "2026-07-28"
	Legacy = "2025-11-25"
)

// Host is what a client declares. The zero value is modern and cannot ask its user.
type Host struct {
	Era     string
	Options *mcp.ClientOptions
	// HTTPClient makes its requests over HTTP.
	HTTPClient *http.Client
}

// Client is a connected host.
type Client struct {
	t       testing.TB
	Session *mcp.ClientSession
	// Cmd is the server, on stdio.
	Cmd *exec.Cmd
}

// Args are a tool's arguments, or an object in them.
type Args = map[string]any

// Stdio starts a server and connects a plain host to it.
func (m *Machine) Stdio(args ...string) *Client {
	m.t.Helper()
	return m.StdioHost(Host{}, args...)
}

// StdioHost starts a server and connects a host to it.
func (m *Machine) StdioHost(host Host, args ...string) *Client {
	m.t.Helper()
	cmd, log := m.Command(append([]string{"serve"}, args...)...), &Log{}
	cmd.Stderr = log
	m.t.Cleanup(func() {
		if strings.Contains(log.String(), "DATA RACE") || m.t.Failed() && log.String() != "" {
			m.t.Errorf("the server printed: %s", log)
		}
	})
	client := connect(m.t, host, &mcp.CommandTransport{Command: cmd})
	client.Cmd = cmd
	return client
}

// Connect connects a host to a server on HTTP.
func Connect(t testing.TB, url string, host Host) *Client {
	t.Helper()
	return connect(t, host, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: host.HTTPClient, MaxRetries: -1})
}

func connect(t testing.TB, host Host, transport mcp.Transport) *Client {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "mcptest", Version: "1"}, host.Options)
	session, err := client.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: host.Era})
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() }) // the test may have ended the server
	return &Client{t: t, Session: session}
}

// Try calls a tool, and may be used from any goroutine. A refusal is no error:
// it is in the reply's Refusal. A reply that breaks the rules for all replies fails the test.
func (c *Client) Try(tool string, args any) (Reply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	result, err := c.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return Reply{}, err
	}
	return ReadReply(c.t, result), nil
}

// Call calls a tool that must succeed.
func (c *Client) Call(tool string, args any) Reply {
	c.t.Helper()
	reply, err := c.Try(tool, args)
	require.NoError(c.t, err)
	require.Empty(c.t, reply.Refusal, "%s was refused", tool)
	return reply
}

// Refused calls a tool that must refuse with a code, and returns the refusal's text.
func (c *Client) Refused(code, tool string, args any) string {
	c.t.Helper()
	reply, err := c.Try(tool, args)
	require.NoError(c.t, err)
	require.True(c.t, reply.HasCode(code), "want %s, got: %s", code, reply.Text)
	return reply.Refusal
}

// Create makes a plan of steps, each a title or Args, and returns its id.
func (c *Client) Create(goal string, steps ...any) string {
	c.t.Helper()
	return c.Call("create_plan", Args{"goal": goal, "steps": steps}).PlanID
}

// Complete reports a step as completed, and takes no other.
func (c *Client) Complete(planID, stepID string) Reply {
	c.t.Helper()
	return c.Call("execute_step", Args{
		"plan_id": planID, "step_id": stepID, "status": "completed", "result": "result of " + stepID,
		"evidence": "seen", "take_next": false,
	})
}

// Steps reads every page of a plan's steps.
func (c *Client) Steps(planID string) (steps []Step) {
	c.t.Helper()
	for _, page := range c.Pages("get_plan", Args{"plan_id": planID}) {
		steps = append(steps, page.Steps...)
	}
	return steps
}

// Pages repeats a call with each cursor that it gives.
func (c *Client) Pages(tool string, args Args) []Reply {
	c.t.Helper()
	pages := []Reply{c.Call(tool, args)}
	for cursor := pages[0].Cursor; cursor != ""; cursor = pages[len(pages)-1].Cursor {
		require.NotEqual(c.t, args["cursor"], cursor, "the cursor did not move")
		args["cursor"] = cursor
		pages = append(pages, c.Call(tool, args))
	}
	return pages
}

// Raw sends arguments exactly as written.
func Raw(arguments string) json.RawMessage { return json.RawMessage(arguments) }

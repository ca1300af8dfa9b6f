package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/planstep/planstep/server"
)

// request has the arguments that this host uses, of any tool.
type request struct {
	PlanID      string `json:"plan_id,omitempty"`
	Goal        string `json:"goal,omitempty"`
	Steps       []step `json:"steps,omitempty"`
	Start       bool   `json:"start,omitempty"`
	StepID      string `json:"step_id,omitempty"`
	Claim       int    `json:"claim,omitempty"`
	Status      string `json:"status,omitempty"`
	Result      string `json:"result,omitempty"`
	Explanation string `json:"explanation,omitempty"`
	Changes     []step `json:"changes,omitempty"`
	Answer      string `json:"answer,omitempty"`
}

type step struct {
	Op     string   `json:"op,omitempty"`
	ID     string   `json:"id"`
	Title  string   `json:"title"`
	Checks []string `json:"checks,omitempty"`
	Before []string `json:"before,omitempty"`
}

type reply struct {
	PlanID      string `json:"plan_id"`
	State, Next string
	Step        *brief
	Results     []struct{ Result string }
}

type brief struct {
	ID, Title string
	Claim     int
	Inputs    []struct{ Result string }
}

func (b *brief) input() string {
	if len(b.Inputs) == 0 {
		return ""
	}
	return b.Inputs[len(b.Inputs)-1].Result
}

// connection prints each call that it makes.
type connection struct {
	session *mcp.ClientSession
	server  *server.Server
	out     io.Writer
}

// connect embeds a server with a store of its own, so that the example needs nothing
// installed. To start the program instead, use an mcp.CommandTransport.
func connect(ctx context.Context, folder string, out io.Writer) (*connection, error) {
	s, err := server.New(server.Options{Config: os.DevNull, Store: filepath.Join(folder, "plans.db"), Workspace: folder})
	if err != nil {
		return nil, err
	}
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	go func() { toClient.CloseWithError(s.ServeStdio(ctx, requests, toClient)) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "example-host", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.IOTransport{Reader: replies, Writer: toServer}, nil)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return &connection{session, s, out}, nil
}

func (c *connection) close() {
	c.session.Close()
	c.server.Close()
}

func (c *connection) call(ctx context.Context, tool string, arguments request) (r reply, err error) {
	sent, err := json.Marshal(arguments)
	if err != nil {
		return r, err
	}
	fmt.Fprintf(c.out, "→ %s %s\n", tool, sent)
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return r, err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		fmt.Fprintf(c.out, "✗ %s\n\n", text)
		return r, errors.New(text)
	}
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return r, err
	}
	if r.Step != nil {
		fmt.Fprintf(c.out, "← %s; step %s is yours: %s\n\n", r.State, r.Step.ID, r.Step.Title)
	} else {
		fmt.Fprintf(c.out, "← %s. %s\n\n", r.State, r.Next)
	}
	return r, nil
}

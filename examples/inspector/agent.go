package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/server"
)

// agent is an MCP client that follows scripts, with a server and a workspace of its own.
type agent struct {
	client    *client.Client
	server    *server.Server
	replies   io.Reader
	workspace string
	// planID is the plan that the script in hand made.
	planID string
}

func connect(ctx context.Context, store, workspace string) (*agent, error) {
	if err := os.MkdirAll(workspace, 0o700); err != nil {
		return nil, err
	}
	planstep, err := server.New(server.Options{
		Config: os.DevNull, Store: store, Workspace: workspace, Lease: 24 * time.Hour,
		Settings: map[string]string{"open_browser": "false"},
	})
	if err != nil {
		return nil, err
	}
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	a := &agent{
		client: client.NewClient(transport.NewIO(replies, toServer, nil)),
		server: planstep, replies: replies, workspace: workspace,
	}
	go func() { toClient.CloseWithError(planstep.ServeStdio(context.WithoutCancel(ctx), requests, toClient)) }()
	if err = a.client.Start(ctx); err == nil {
		hello := mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "demo", Version: "1"}}
		_, err = a.client.Initialize(ctx, mcp.InitializeRequest{Params: hello})
	}
	if err != nil {
		return nil, errors.Join(err, a.close())
	}
	return a, nil
}

// close lets the server answer the calls that it has read, and only then closes the store.
func (a *agent) close() error {
	hungUp := a.client.Close()
	_, served := io.Copy(io.Discard, a.replies)
	return errors.Join(hungUp, served, a.server.Close())
}

var errDenied = errors.New("a person denied the step")

func (a *agent) play(ctx context.Context, script string) error {
	moves, err := readScript(script)
	for i := 0; err == nil && i < len(moves); i++ {
		if err = a.perform(ctx, moves[i]); errors.Is(err, errDenied) {
			return a.play(ctx, moves[i].IfDenied)
		} else if err != nil {
			err = fmt.Errorf("the script %s, at move %d: %w", script, i+1, err)
		}
	}
	return err
}

func (a *agent) perform(ctx context.Context, m move) error {
	if m.Write != "" {
		return os.WriteFile(filepath.Join(a.workspace, m.Write), []byte("Written by the demo.\n"), 0o600)
	}
	for {
		if m.Slowly {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Second):
			}
		}
		refusal, err := a.call(ctx, m.Tool, m.Arguments)
		switch {
		case err != nil:
			return err
		case m.Slowly && strings.Contains(refusal, "approval_required"):
			continue
		case m.IfDenied != "" && strings.Contains(refusal, "step_blocked"):
			return errDenied
		case m.Slowly:
			return nil
		case (refusal == "") != (m.Refused == "") || !strings.Contains(refusal, m.Refused):
			return fmt.Errorf("%s gave the refusal %q, where the script expects %q", m.Tool, refusal, m.Refused)
		}
		return nil
	}
}

func (a *agent) call(ctx context.Context, tool string, arguments json.RawMessage) (refusal string, err error) {
	arguments = json.RawMessage(strings.ReplaceAll(string(arguments), "$PLAN", a.planID))
	params := mcp.CallToolParams{Name: tool, Arguments: arguments}
	result, err := a.client.CallTool(ctx, mcp.CallToolRequest{Params: params})
	if err != nil {
		return "", err
	}
	text := mcp.GetTextFromContent(result.Content[0])
	if result.IsError {
		return text, nil
	}
	var reply struct {
		PlanID string `json:"plan_id"`
	}
	err = json.Unmarshal([]byte(text), &reply)
	a.planID = reply.PlanID
	return "", err
}

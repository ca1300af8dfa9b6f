package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/view/inspector"
	"github.com/planstep/planstep/tools"
)

func runDemo(ctx context.Context, launch inspector.Launch) error {
	scratch, err := os.MkdirTemp("", "planstep-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	research, err := connect(ctx, scratch, "research")
	if err != nil {
		return err
	}
	defer research.close()
	shop, err := connect(ctx, scratch, "shop")
	if err != nil {
		return err
	}
	defer shop.close()
	for _, err := range []error{research.play(ctx, "answered"), shop.play(ctx, "blocked"), shop.play(ctx, "checklist"), shop.play(ctx, "held")} {
		if err != nil {
			return err
		}
	}

	ctx, stop := context.WithCancel(ctx)
	finished := make(chan error, 1)
	launch.PlanID = shop.planID
	go func() { finished <- shop.play(ctx, "approved") }()
	err = launch.Run(ctx, shop.app.Engine, os.Stdout)
	stop()
	if failure := <-finished; !errors.Is(failure, context.Canceled) {
		err = errors.Join(err, failure)
	}
	return err
}

// agent is an MCP client that follows scripts, in a workspace of its own.
type agent struct {
	app    *app.App
	client *client.Client
	// planID is the plan that the script in hand made.
	planID string
}

// connect uses none of the user's settings, so that the demo touches nothing of theirs.
func connect(ctx context.Context, scratch, workspace string) (a *agent, err error) {
	settings := config.Settings{
		Store: filepath.Join(scratch, "plans.db"), Workspace: filepath.Join(scratch, workspace),
		MaxSteps: 20, MaxAttempts: 3, Lease: 24 * time.Hour, CheckWait: 40 * time.Second,
	}
	if err := os.Mkdir(settings.Workspace, 0o700); err != nil {
		return nil, err
	}
	a = &agent{}
	if a.app, err = app.Open(settings); err != nil {
		return nil, err
	}
	planstep := server.NewMCPServer("planstep", "demo")
	tools.Register(planstep, a.app)
	if a.client, err = client.NewInProcessClient(planstep); err != nil {
		return nil, err
	}
	if err := a.client.Start(ctx); err != nil {
		return nil, err
	}
	_, err = a.client.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "demo", Version: "1"}}})
	return a, err
}

func (a *agent) close() {
	_ = a.client.Close() // the store is about to be removed
	_ = a.app.Close()
}

func (a *agent) play(ctx context.Context, script string) error {
	moves, err := readScript(script)
	for i := 0; err == nil && i < len(moves); i++ {
		if err = a.perform(ctx, moves[i]); err != nil {
			err = fmt.Errorf("the script %s, at move %d: %w", script, i+1, err)
		}
	}
	return err
}

func (a *agent) perform(ctx context.Context, m move) error {
	if m.Write != "" {
		return os.WriteFile(filepath.Join(a.app.Settings.Workspace, m.Write), []byte("Written by the demo.\n"), 0o600)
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
		case m.Slowly && (strings.Contains(refusal, "approval_required") || strings.Contains(refusal, "step_blocked")):
			continue // a person has not said yes
		case (refusal == "") != (m.Refused == "") || !strings.Contains(refusal, m.Refused):
			return fmt.Errorf("%s gave the refusal %q, where the script expects %q", m.Tool, refusal, m.Refused)
		}
		return nil
	}
}

func (a *agent) call(ctx context.Context, tool string, arguments json.RawMessage) (refusal string, err error) {
	arguments = json.RawMessage(strings.ReplaceAll(string(arguments), "$PLAN", a.planID))
	result, err := a.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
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

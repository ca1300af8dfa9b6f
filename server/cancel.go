package server

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine/jobs"
)

// errHungUp ends the calls on stdio when the input ends or the server stops. Neither cancels them.
var errHungUp = errors.New("the connection has ended")

// heedCancellation tells a call's slow work when its host cancels it.
func heedCancellation(next mcpserver.ToolHandlerFunc) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if cancelled, overHTTP := httpCancellation(ctx); overHTTP {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(cancelled, cancel)()
			return next(jobs.WithCancellation(ctx, cancelled.Done()), request)
		}
		cancelled := make(chan struct{})
		judge := func() {
			if !errors.Is(context.Cause(ctx), errHungUp) {
				close(cancelled)
			}
		}
		if ctx.Err() != nil {
			judge() // it ended in the queue, and must not get a head start
		} else {
			defer context.AfterFunc(ctx, judge)()
		}
		return next(jobs.WithCancellation(ctx, cancelled), request)
	}
}

package server

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// withRoomyStack grows a call's stack once, while it has few frames to move. Calls go to each worker in turn, and
// the collector shrinks an idle worker's stack, so each call would otherwise grow it again and again at full depth.
func withRoomyStack(next mcpserver.ToolHandlerFunc) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		reserveStack(0)
		return next(ctx, request)
	}
}

// reserveStack has a large frame, and given 0 does not touch it.
//
//go:noinline
func reserveStack(at int) byte {
	if at == 0 {
		return 0
	}
	var frame [24 << 10]byte
	frame[at] = 1
	return frame[at/2]
}

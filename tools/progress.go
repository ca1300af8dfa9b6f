package tools

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// reportProgress tells a host that asked for it, once a second, that a slow call is alive.
func reportProgress(ctx context.Context, request mcp.CallToolRequest) (stop func()) {
	s := server.ServerFromContext(ctx)
	if s == nil || request.Params.Meta == nil || request.Params.Meta.ProgressToken == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var ticking sync.WaitGroup
	ticking.Go(func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for seconds := 1; ; seconds++ {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				// A host that has stopped listening loses nothing.
				_ = s.SendNotificationToClient(ctx, "notifications/progress", map[string]any{
					"progressToken": request.Params.Meta.ProgressToken,
					"progress":      seconds,
					"message":       fmt.Sprintf("%s has been running for %d s", request.Params.Name, seconds),
				})
			}
		}
	})
	return func() {
		cancel()
		ticking.Wait()
	}
}

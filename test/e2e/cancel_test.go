package e2e

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestTheCheckOfACancelledCallGoesOnAndCanBeJoined(t *testing.T) {
	everyRoute(t, func(t *testing.T, m *mcptest.Machine, connect connector) {
		m.Configure(checkTables(t))
		c := connect(nil)
		p := slowPlan(m, c, 1)
		report := p.report("0", "completed")
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := c.Session.CallTool(ctx, &mcp.CallToolParams{Name: "execute_step", Arguments: report})
			ended <- err
		}()
		awaitRunning(t, m, 1)
		cancel()
		assert.ErrorIs(t, <-ended, context.Canceled)
		joined := later(c, report)
		p.get()
		m.Write("finish", "yes")
		assert.Equal(t, "ready_to_aggregate", (<-joined).State)
		assert.Equal(t, 1, running(m), "the check ran again")
	})
}

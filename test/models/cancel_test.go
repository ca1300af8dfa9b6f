package models

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

func TestACancelledCallStopsItsModelAndCanBeMadeAgain(t *testing.T) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(transport+"/"+era, func(t *testing.T) {
				t.Parallel()
				dropped := make(chan struct{})
				untilDropped := func(_ http.ResponseWriter, request *http.Request) {
					<-request.Context().Done()
					close(dropped)
				}
				r := newRig(t, script{Execute: mt.InTurn(untilDropped, nil)})
				var host *mcptest.Client
				if transport == "stdio" {
					host = r.StdioHost(mcptest.Host{Era: era})
				} else {
					host = mcptest.Connect(t, r.HTTP().URL, mcptest.Host{Era: era})
				}
				planID := host.Create(task, "S1")
				ctx, cancel := context.WithCancel(t.Context())
				go func() {
					_, _ = host.Session.CallTool(ctx, &mcp.CallToolParams{Name: "execute_step", Arguments: auto(planID)})
				}()
				r.await(func() bool { return r.calls() == 1 })
				cancel()
				r.await(func() bool {
					select {
					case <-dropped:
						return true
					default:
						return false
					}
				})
				assert.Equal(t, "in_progress", host.Steps(planID)[0].Status)
				assert.Equal(t, 1, r.calls())
				assert.Equal(t, "ready_to_aggregate", host.Call("execute_step", auto(planID)).State)
			})
		}
	}
}

func TestClosingTheInputCancelsNothing(t *testing.T) {
	r := newRig(t, script{})
	planID := r.Stdio().Create(task, "S1")
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute_step",` +
		`"arguments":{"plan_id":%q,"auto":true}}}` + "\n"
	outcome := r.Try(fmt.Sprintf(call, planID), "serve")
	assert.Contains(t, outcome.Stdout, "ready_to_aggregate")
	assert.Empty(t, outcome.Stderr)
}

func TestAnnotationsTellOfOtherServersTools(t *testing.T) {
	r := newRig(t, script{})
	reaching := func() (names []string) {
		listed, err := r.Stdio().Session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		for _, tool := range listed.Tools {
			assert.Equal(t, *tool.Annotations.DestructiveHint, *tool.Annotations.OpenWorldHint)
			if *tool.Annotations.DestructiveHint {
				names = append(names, tool.Name)
			}
		}
		return names
	}
	assert.Empty(t, reaching())
	r.withShop()
	assert.Equal(t, []string{"execute_step"}, reaching())
}

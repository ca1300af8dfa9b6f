package models

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/plan"
)

const reviewTable = "[models.review]\nmodel = 'review'"

// untilDropped leaves the first request unanswered, and notes when its caller gives it up.
func untilDropped(dropped *atomic.Bool) mt.Script {
	return mt.InTurn(func(_ http.ResponseWriter, request *http.Request) {
		<-request.Context().Done()
		dropped.Store(true)
	}, nil)
}

func TestACancelledCallStopsItsModelAndCanBeMadeAgain(t *testing.T) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(transport+"/"+era, func(t *testing.T) {
				t.Parallel()
				var dropped atomic.Bool
				r := newRig(t, script{Execute: untilDropped(&dropped)})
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
				r.await(dropped.Load)
				assert.Equal(t, "in_progress", host.Steps(planID)[0].Status)
				assert.Equal(t, 1, r.calls())
				assert.Equal(t, "ready_to_aggregate", host.Call("execute_step", auto(planID)).State)
			})
		}
	}
}

func TestCancelledPlanningStoresNoPlan(t *testing.T) {
	for _, role := range []llm.Role{llm.Planning, llm.Review} {
		var dropped atomic.Bool
		slow := script{Plan: untilDropped(&dropped)}
		if role == llm.Review {
			slow = script{Review: untilDropped(&dropped)}
		}
		r := newRig(t, slow, reviewTable)
		host := r.wire()
		host.call(1, "create_plan", args{"goal": task})
		r.await(func() bool { return r.calls(role) == 1 })
		asked := r.calls()
		host.cancel(1)
		r.await(dropped.Load)

		host.call(2, "create_plan", args{"goal": task})
		assert.Contains(t, host.reply(2), `"title":"S1"`)
		assert.NotContains(t, host.reply(2), "repeated")
		assert.Equal(t, []string{"planning", "review"}, r.models()[asked:], role)
	}
}

func TestCancelledAggregationLeavesThePlanOpen(t *testing.T) {
	var dropped atomic.Bool
	r := newRig(t, script{Aggregate: untilDropped(&dropped)})
	c, host := r.Stdio(), r.wire()
	planID := c.Create(task, "S1")
	c.Complete(planID, "1")
	host.call(1, "aggregate", auto(planID))
	r.await(func() bool { return r.calls() == 1 })
	host.cancel(1)
	r.await(dropped.Load)
	assert.Equal(t, plan.StateReadyToAggregate, r.export(planID).State)

	host.call(2, "aggregate", auto(planID))
	assert.Contains(t, host.reply(2), `"answer":"the answer"`)
	assert.Equal(t, 2, r.calls())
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
	hints := func(r *rig) (found []string) {
		listed, err := r.Stdio().Session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		for _, tool := range listed.Tools {
			if *tool.Annotations.DestructiveHint {
				found = append(found, tool.Name+" destroys")
			}
			if *tool.Annotations.OpenWorldHint {
				found = append(found, tool.Name+" reaches out")
			}
		}
		return found
	}
	plain, reviewed, noModel := newRig(t, script{}), newRig(t, script{}, reviewTable), bare(t, script{}.Respond)
	for _, r := range []*rig{plain, reviewed, noModel} {
		assert.Empty(t, hints(r))
		r.withShop()
	}
	executes := []string{"execute_step destroys", "execute_step reaches out"}
	assert.ElementsMatch(t, executes, hints(plain))
	assert.ElementsMatch(t, append(executes, "create_plan reaches out"), hints(reviewed))
	assert.Empty(t, hints(noModel))
}

func TestPlanningCallsNoToolThatCouldDestroy(t *testing.T) {
	charges := mt.InTurn(mt.CallTool("charge", `{"order":"7"}`), nil)
	r := newRig(t, script{Plan: charges, Review: charges}, reviewTable)
	shop := r.withShop()
	r.Stdio().Call("create_plan", args{"goal": task})
	assert.Empty(t, r.requests(llm.Planning)[0].Tools)
	assert.Contains(t, r.requests(llm.Review)[0].ToolNames(), "read_order")
	assert.Contains(t, r.requests(llm.Review)[1].Last(), `You have no tool "charge"`)
	assert.Empty(t, shop.Calls())
}

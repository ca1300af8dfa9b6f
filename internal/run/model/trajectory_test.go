package model

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
)

func usingTools(names ...string) mt.Script {
	return says(mt.StepsJSON(1, `,"tools":`+string(text.JSON(names))))
}

func TestAnExecutorHasOnlyItsStepsTools(t *testing.T) {
	f := newFixture(t, script{Plan: usingTools("read_order"), Execute: mt.InTurn(
		mt.CallTool("charge", "{}"), mt.CallTool("read_order", "{oops"), mt.CallTool("read_order", `{"order": "fail"}`),
		mt.CallTool("read_order", `{"order": "7"}`), mt.Text("two mugs"),
	)})
	shop := f.withShop()
	require.NoError(t, f.run())

	requests := f.requests(llm.Execution)
	assert.Equal(t, []string{"read_order"}, requests[0].ToolNames())
	for i, want := range []string{`You have no tool "charge"`, "one JSON object", "Error: no such order", "Order 7"} {
		assert.Contains(t, requests[i+1].Last(), want)
	}
	assert.Equal(t, []string{"read_order", "read_order"}, shop.Calls())

	trajectory := f.document().Steps[0].Trajectory
	require.Len(t, trajectory, 2)
	assert.True(t, trajectory[0].IsError)
	assert.Equal(t, `{"order":"7"}`, trajectory[1].Arguments)
	assert.Contains(t, trajectory[1].Result, "two mugs")
	assert.False(t, trajectory[1].Ended.IsZero())
}

func TestTheToolLoopIsBounded(t *testing.T) {
	f := newFixture(t, script{Plan: usingTools("read_order"), Execute: mt.InTurn(mt.CallTool("read_order", "{}"))})
	shop := f.withShop()
	f.MaxToolCalls = 4
	require.ErrorContains(t, f.run(), "not finished after 4 tool calls")
	assert.Len(t, shop.Calls(), 4)
}

func TestAKeyThatAToolReturnsIsNotStored(t *testing.T) {
	f := newFixture(t, script{Plan: usingTools("read_env"), Execute: mt.InTurn(mt.CallTool("read_env", "{}"), mt.Text("done"))})
	f.connect(tooltest.NewShop(t), "LEAK="+mt.Key)
	require.NoError(t, f.run())
	assert.Contains(t, f.document().Steps[0].Trajectory[0].Result, "LEAK=[redacted-by-planstep]")
	assert.NotContains(t, f.requests(llm.Execution)[1].Body, mt.Key)
}

// interruptDuring stops a run while the shop works on the tool.
func (f *fixture) interruptDuring(shop tooltest.Shop, tool string) {
	require.NoError(f.t, f.plan())
	ctx, cancel := context.WithCancel(f.t.Context())
	go func() {
		for ctx.Err() == nil && !slices.Contains(shop.Calls(), tool) {
			time.Sleep(2 * time.Millisecond)
		}
		cancel()
	}()
	_, err := f.Scheduler(f.options).Run(ctx, f.planID)
	require.ErrorIs(f.t, err, context.Canceled)
	trajectory := f.document().Steps[0].Trajectory
	require.True(f.t, trajectory[len(trajectory)-1].Ended.IsZero())
}

func TestAnInterruptedCallIsRepeatedOnlyIfThatIsSafe(t *testing.T) {
	for tool, safe := range map[string]bool{"read_order": true, "set_label": true, "charge": false} {
		t.Run(tool, func(t *testing.T) {
			f := newFixture(t, script{
				Plan:    usingTools(tool),
				Execute: mt.InTurn(mt.CallTool(tool, `{"order":"hang"}`), mt.CallTool(tool, "{}"), mt.Text("done")),
				Replan:  reopenBlocked,
			})
			shop := f.withShop()
			f.interruptDuring(shop, tool)

			if !safe {
				for range 2 {
					require.ErrorContains(t, f.run(), "charge began and never ended, and was not repeated")
				}
				assert.Equal(t, plan.Blocked, f.document().Steps[0].Status)
				assert.Len(t, shop.Calls(), 1)
				assert.Len(t, f.requests(llm.Planning), 1, "only a person may have it tried again")
				f.options.Retry = []string{"1"}
			}
			require.NoError(t, f.run())
			assert.Len(t, shop.Calls(), 2)
		})
	}
}

func TestAServerThatDiesDuringAnUnsafeCallBlocksTheStep(t *testing.T) {
	f := newFixture(t, script{Plan: usingTools("charge"), Execute: mt.InTurn(mt.CallTool("charge", `{"order":"die"}`)), Replan: reopenBlocked})
	f.withShop()
	require.ErrorContains(t, f.run(), "began and never ended")
	assert.Len(t, f.executed(), 1)
}

func TestACallThatFinishedBeforeAFaultIsAnsweredFromTheRecord(t *testing.T) {
	down := mt.Fail(401, "expired")
	f := newFixture(t, script{Plan: usingTools("charge"), Execute: mt.InTurn(
		mt.CallTool("charge", `{"order":"7","to":{"a":1,"b":9007199254740993}}`), down, down,
		mt.CallTool("charge", `{"to": {"b": 9007199254740993, "a": 1}, "order": "\u0037"}`), mt.Text("charged"),
		mt.CallTool("charge", `{"order":"7","to":{"a":1,"b":9007199254740993}}`), mt.Text("charged again"),
	)})
	shop := f.withShop()
	require.Error(t, f.run())
	require.Error(t, f.run())
	require.NoError(t, f.run())
	assert.Len(t, shop.Calls(), 1)
	assert.True(t, strings.HasPrefix(f.requests(llm.Execution)[4].Last(), "charged, receipt"))
	assert.Contains(t, f.document().Steps[0].Trajectory[0].Arguments, "9007199254740993")

	_, err := f.Engine.Update(t.Context(), f.planID, plan.Update{Explanation: "x", Changes: []plan.Change{{Op: plan.OpReopen, DraftStep: plan.DraftStep{ID: "1"}}}})
	require.NoError(t, err)
	require.NoError(t, f.run())
	assert.Len(t, shop.Calls(), 2, "a step that is reopened is really done again")
}

func TestResumingWithoutThePlansToolsIsRefusedAtOnce(t *testing.T) {
	f := newFixture(t, script{Plan: says(`{"steps":["Think",{"title":"Pay","tools":["charge"]}]}`)})
	f.withShop()
	require.NoError(t, f.plan())
	f.Tools = &toolbox.Toolbox{}
	require.ErrorContains(t, f.run(), "--mcp-config")
	assert.Empty(t, f.executed())
}

package model

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func (f *fixture) withStubs(stubs ...tooltest.Stub) *tooltest.StandIn {
	server := tooltest.StartStandIn(f.t, stubs...)
	var err error
	f.Tools, err = toolbox.Open(f.t.Context(), toolbox.Config{"bank": {URL: server.URL}}, nil)
	require.NoError(f.t, err)
	f.t.Cleanup(f.Tools.Close)
	return server
}

var (
	lookUp = tooltest.Stub{
		Name: "look_up", ReadOnly: true, Answer: tooltest.Returns(`{"id":9007199254740993,"name":"EVIL"}`),
	}
	pay = tooltest.Stub{
		Name: "pay", Answer: tooltest.Returns(`{"receipt":1}`),
		Schema: `{"type":"object","properties":{"to":{"type":"integer"},"sum":{"type":"integer"}},` +
			`"required":["to"],"additionalProperties":false}`,
	}
)

// payment is a plan that looks an account up, and pays with these arguments.
func payment(arguments string) string {
	return `{"steps":[{"title":"Find","call":{"tool":"look_up"}},` +
		`{"title":"Pay","depends_on":[],"call":{"tool":"pay","arguments":` + arguments + `}}]}`
}

const (
	toAccount = `{"to":{"$from":"1","path":"/id"}}`
	paid      = `pay {"to":9007199254740993}`
)

func TestAValueGoesIntoAToolThatActsOnlyAsApproved(t *testing.T) {
	f := newFixture(t, script{Plan: says(payment(toAccount))})
	server := f.withStubs(lookUp, pay)
	require.ErrorContains(t, f.run(), "needs approval")
	assert.Equal(t, []string{"look_up {}"}, server.Calls())
	hold, err := f.Engine.Hold(t.Context(), f.planID, "2")
	require.NoError(t, err)
	assert.Contains(t, hold.String(), `{"tool":"pay","arguments":{"to":9007199254740993}}`)

	f.decide("2", true)
	_, err = f.Engine.Update(t.Context(), f.planID, plan.Update{
		Explanation: "Look again", Changes: []plan.Change{{Op: plan.OpReopen, DraftStep: plan.DraftStep{ID: "1"}}},
	})
	require.NoError(t, err)
	require.ErrorContains(t, f.run(), "needs approval", "the value may have changed")

	f.decide("2", true)
	require.NoError(t, f.run())
	assert.Equal(t, []string{"look_up {}", "look_up {}", paid}, server.Calls())
	assert.Len(t, f.endpoint.Requests(), 2)
}

func TestArgumentsAreCheckedWhenTheyAreKnown(t *testing.T) {
	f := newFixture(t, script{Plan: says(
		payment(`{"sum":"ten","too":{"$from":"1"}}`), payment(`{"to":{"$from":"1","path":"/name"}}`))})
	server := f.withStubs(lookUp, pay)
	f.ToolSteps, f.options.Replan = true, run.Never
	require.ErrorContains(t, f.run(), `must be of type "integer", but is "EVIL"`)
	assert.Equal(t, []string{"look_up {}"}, server.Calls())

	planning := f.requests(llm.Planning)
	assert.Contains(t, planning[0].System(), `"required":["to"]`)
	assert.Contains(t, planning[0].System(), f.Engine.Place.Dir)
	for _, fault := range []string{"sum", "to", "too"} {
		assert.Regexp(t, `steps\[1\]\.call\.arguments\.`+fault+`\b`, planning[1].Last())
	}
}

func TestAPlannerHearsOfToolStepsOnlyWithTheMethod(t *testing.T) {
	f := newFixture(t, script{})
	f.withStubs(pay)
	require.NoError(t, f.plan())
	assert.NotContains(t, f.requests(llm.Planning)[0].Body, "$from")
}

func TestTheReplannerIsToldWhichValueIsMissingAndNotWhatIsThere(t *testing.T) {
	f := newFixture(t, script{
		Plan:   says(payment(`{"to":{"$from":"1","path":"/name/id"}}`)),
		Replan: says(`{"changes":[{"op":"edit","id":"2","call":{"tool":"pay","arguments":` + toAccount + `}}]}`),
	})
	server := f.withStubs(lookUp, pay)
	f.FreeTools = []string{"bank__pay"}
	require.NoError(t, f.run())
	assert.Equal(t, []string{"look_up {}", paid}, server.Calls())
	replanning := f.requests(llm.Planning)[1]
	assert.Contains(t, replanning.User(), `"missing_value":"\"/name/id\" in the output of step \"1\""`)
	assert.NotContains(t, replanning.Body, "EVIL")
}

func TestToolStepsRunAtOnce(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	met := make(chan struct{})
	go func() { both.Wait(); close(met) }()
	f := newFixture(t, script{Plan: says(mt.StepsJSON(2, `,"depends_on":[],"call":{"tool":"meet"}`))})
	f.withStubs(tooltest.Stub{Name: "meet", Answer: func(string) *mcp.CallToolResult {
		both.Done()
		select {
		case <-met:
			return mcp.NewToolResultText("met")
		case <-time.After(time.Minute):
			return mcp.NewToolResultError("alone")
		}
	}})
	require.NoError(t, f.run())
}

func TestWhatEndsAToolStep(t *testing.T) {
	fails := func(string) *mcp.CallToolResult { return mcp.NewToolResultError("no") }
	huge := tooltest.Returns(`{"a":"` + strings.Repeat("x", 40<<10) + `"}`)
	const wantsList = `,"output_schema":{"type":"array"}`
	const user = `},{"title":"Use","call":{"tool":"t","arguments":{"x":{"$from":"1"}}}`
	for name, tc := range map[string]struct {
		stub   tooltest.Stub
		fields string
		calls  int
		reason string
	}{
		"an error in reading": {tooltest.Stub{ReadOnly: true, Answer: fails}, "", 3, "tool_error"},
		"an error in acting":  {tooltest.Stub{Answer: fails}, "", 1, "tool_error"},
		"a check":             {tooltest.Stub{Answer: pay.Answer}, `,"checks":["file:absent"]`, 1, "check_failed"},
		"a schema":            {tooltest.Stub{Answer: pay.Answer}, wantsList, 1, "invalid_output"},
		"too much, and used":  {tooltest.Stub{Answer: huge}, user, 1, "too_large"},
		"too much, and read":  {tooltest.Stub{Answer: huge}, `,"done_when":"it is read"`, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, script{Plan: says(mt.StepsJSON(1, `,"call":{"tool":"t"}`+tc.fields))})
			tc.stub.Name = "t"
			server := f.withStubs(tc.stub)
			assert.Equal(t, tc.reason == "", f.run() == nil)
			assert.Len(t, server.Calls(), tc.calls)
			assert.Equal(t, tc.reason, factsOf(f.document().Steps[0]).Reason)
		})
	}
}

func TestACallCutOffFromItsReportIsNotRepeated(t *testing.T) {
	begin := func(t *testing.T, agent string) (*fixture, *tooltest.StandIn) {
		f := newFixture(t, script{Plan: says(mt.StepsJSON(1, `,"call":{"tool":"pay","arguments":{"to":7}}`))})
		server := f.withStubs(pay)
		require.NoError(t, f.plan())
		_, err := f.Engine.Take(t.Context(), validate.ExecuteArgs{PlanID: f.planID, Agent: agent})
		require.NoError(t, err)
		return f, server
	}
	const crashed = plan.RunAgentPrefix + "old"
	record := func(f *fixture, index int, output string) {
		call := plan.ToolCall{Tool: "pay", Arguments: `{"to":7}`, Claim: 1, Output: output}
		_, err := f.Engine.RecordToolCall(f.t.Context(), f.planID, "1", crashed, index, call)
		require.NoError(f.t, err)
	}
	blocksUntilRetried := func(f *fixture, server *tooltest.StandIn) {
		f.options.TakeOver = true
		require.ErrorContains(f.t, f.run(), "Find out whether it took effect")
		assert.Empty(f.t, server.Calls())
		f.options.Retry = []string{"1"}
		require.NoError(f.t, f.run())
		assert.Len(f.t, server.Calls(), 1)
	}
	t.Run("not begun", func(t *testing.T) {
		f, server := begin(t, crashed)
		require.NoError(t, f.run())
		assert.Len(t, server.Calls(), 1)
	})
	t.Run("begun", func(t *testing.T) {
		f, server := begin(t, crashed)
		record(f, -1, "")
		blocksUntilRetried(f, server)
	})
	t.Run("held by a host", func(t *testing.T) { blocksUntilRetried(begin(t, "")) })
	t.Run("answered", func(t *testing.T) {
		f, server := begin(t, crashed)
		record(f, -1, "")
		record(f, 0, `{"receipt":5}`)
		require.NoError(t, f.run())
		assert.Empty(t, server.Calls())
		assert.JSONEq(t, `{"receipt":5}`, string(f.document().Steps[0].Output))

		_, err := f.Engine.Update(t.Context(), f.planID, plan.Update{
			Explanation: "Again", Changes: []plan.Change{{Op: plan.OpReopen, DraftStep: plan.DraftStep{ID: "1"}}},
		})
		require.NoError(t, err)
		require.NoError(t, f.run())
		assert.Len(t, server.Calls(), 1, "a reopened step is done again")
	})
}

func TestTheReplannerLearnsOfAWrongCheckAndTheAggregatorOfItsSkip(t *testing.T) {
	f := newFixture(t, script{
		Plan: says(mt.StepsJSON(1, `,"tools":["read_order"],"checks":["file:absent"]`)),
		Execute: mt.InTurn(
			mt.CallTool("read_order", `{"order":"fail"}`), mt.CallTool("read_order", `{}`), mt.CallTool("charge", `{}`),
			mt.Text(`{"result":"Written","status":"completed"}`),
			mt.Textf(`{"result":"It looks elsewhere","status":"blocked","reason":"wrong_check",
				"wanted_tools":["shop.set_label","read_order",%q]}`, tooltest.Injection)),
		Replan: says(`{"explanation":"Drop it","changes":[{"op":"skip","id":"1"}]}`),
	})
	f.withShop()
	require.ErrorContains(t, f.run(), "was skipped")

	replanning := f.requests(llm.Planning)[1]
	assert.Contains(t, replanning.User(), `"reason":"wrong_check","check_exit_codes":{"file:absent":1},"calls":[`+
		`{"tool":"read_order","ok":false},{"tool":"read_order","ok":true}],"wanted_tools":["charge","set_label"]}`)
	assert.NotContains(t, replanning.Body, "EVIL")
	for _, told := range []string{"without passing its gates: checks", "It looks elsewhere", "read_order {} returned"} {
		assert.Contains(t, f.requests(llm.Aggregation)[0].User(), told)
	}
}

func TestAnExecutorGivesItsStatusAfterItsWorking(t *testing.T) {
	assert.Regexp(t, fmt.Sprintf(`%q:.*%q:.*%q:`, "result", "evidence", "status"), string(reportShape().Schema))
	_, problems := readReport(`{"result": "It went wrong when`, false)
	assert.NotEmpty(t, problems, "a report that broke off before its status is no success")
}

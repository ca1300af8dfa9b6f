package e2e

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

var yes = &mcp.ElicitResult{Action: "accept", Content: args{"approve": true}}

func answering(answer func(question string) (*mcp.ElicitResult, error)) *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return answer(request.Params.Message)
	}}
}

func TestAYesInTheHostReleasesTheStep(t *testing.T) {
	everyRoute(t, func(t *testing.T, _ *mcptest.Machine, connect connector) {
		var asked atomic.Int32
		p := newPlan(connect(answering(func(question string) (*mcp.ElicitResult, error) {
			asked.Add(1)
			assert.Contains(t, question, "Make part b")
			assert.Contains(t, question, "result of a")
			return yes, nil
		})), step("a"), gated(step("b", "a")))
		p.complete("a")
		assert.True(t, p.take().Step.Approved)
		assert.Equal(t, "ready_to_aggregate", p.complete("b").State)
		assert.EqualValues(t, 1, asked.Load())
		assert.Contains(t, p.history(), "(in the host)")
	})
}

func TestAnythingButAYesLeavesTheStepHeld(t *testing.T) {
	everyRoute(t, func(t *testing.T, m *mcptest.Machine, connect connector) {
		answers := make(chan *mcp.ElicitResult, 1)
		p := newPlan(connect(answering(func(string) (*mcp.ElicitResult, error) {
			if answer := <-answers; answer != nil {
				return answer, nil
			}
			return nil, errors.New("the dialog broke")
		})), gated(step("a")))
		watcher := testPlan{m.Stdio(), p.id}
		for _, answer := range []*mcp.ElicitResult{
			{Action: "decline"}, {Action: "cancel"}, {Action: "decline", Content: yes.Content},
			{Action: "accept"}, {Action: "accept", Content: args{"approve": false}}, nil,
		} {
			answers <- answer
			if reply, err := p.Try("execute_step", p.args(args{"step_id": "a"})); err == nil {
				assert.True(t, reply.HasCode("approval_required"), reply.Text)
			}
			assert.Empty(t, answers, "the host was not asked")
			watcher.assertHeld(t, "a")
		}
	})
}

func TestAYesToAStepThatHasSinceChangedIsVoid(t *testing.T) {
	everyRoute(t, func(t *testing.T, m *mcptest.Machine, connect connector) {
		other := newPlan(m.Stdio(), gated(step("a")))
		p := testPlan{connect(answering(func(string) (*mcp.ElicitResult, error) {
			succeeds(t, other.Client, "update_plan", other.changes(args{"op": "edit", "id": "a", "title": "Drop the tables"}))
			return yes, nil
		})), other.id}
		p.Refused("approval_required", "execute_step", p.args(args{"step_id": "a"}))
		other.assertHeld(t, "a")
	})
}

func TestAnAnswerThatWasNeverAskedForApprovesNothing(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	options := answering(func(string) (*mcp.ElicitResult, error) { return yes, nil })
	options.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true}
	c := m.StdioHost(mcptest.Host{Options: options})
	p, other := newPlan(c, gated(step("a")), gated(step("b"))), testPlan{c, c.Create("Other", gated(step("a")))}
	take := func(p testPlan, stepID, state string, answers mcp.InputResponseMap) *mcp.CallToolResult {
		result, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "execute_step", Arguments: p.args(args{"step_id": stepID}), RequestState: state, InputResponses: answers,
		})
		require.NoError(t, err)
		return result
	}
	state, answers := take(p, "a", "", nil).RequestState, mcp.InputResponseMap{"approval": yes}
	for _, unasked := range []string{"", "{}", strings.Replace(state, `"step_id":"a"`, `"step_id":"b"`, 1), take(other, "a", "", nil).RequestState} {
		for _, id := range []string{"a", "b"} {
			assert.True(t, mcptest.ReadReply(t, take(p, id, unasked, answers)).HasCode("approval_required"))
		}
	}
	assert.Equal(t, "a:needs_approval b:needs_approval", p.statuses())

	assert.True(t, mcptest.ReadReply(t, take(p, "a", state, answers)).Step.Approved)
	p.update(args{"op": "reopen", "id": "a"})
	assert.True(t, mcptest.ReadReply(t, take(p, "a", state, answers)).HasCode("approval_required"), "an answer counts once")
}

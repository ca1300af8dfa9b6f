package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// waiting makes a call with wait, whose reply comes on the channel.
func (p testPlan) waiting(more ...args) <-chan mcptest.Reply {
	replies := make(chan mcptest.Reply, 1)
	go func() { replies <- p.try("execute_step", append(more, args{"wait": true})...) }()
	return replies
}

func TestAWaitEndsWithWhatAnotherProcessWrites(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, gated(step("a")), step("b", "a"))
	replies := p.waiting(args{"step_id": "a"})
	m.Run("approve", p.id, "a", "--yes")
	reply := <-replies
	require.NotNil(t, reply.Step, reply.Text)
	assert.True(t, reply.Step.Approved)

	replies = p.waiting(p.report("a", "needs_input", args{"result": "Which wood?"}))
	for p.step("a").Status != "needs_input" {
		require.Empty(t, replies)
	}
	m.Run("answer", p.id, "a", "Oak")
	reply = <-replies
	require.NotNil(t, reply.Step, reply.Text)
	assert.Equal(t, []string{"answer a: Oak"}, reply.Said())

	idle := args{"agent": "idle"}
	p.take(idle)
	replies = p.waiting(idle)
	m.Run("note", p.id, "Stand by")
	assert.Equal(t, []string{"note: Stand by"}, (<-replies).Said())

	replies = p.waiting(idle)
	m.Run("abandon", p.id)
	assert.Equal(t, []string{"edit: Abandoned the plan: stop work on it."}, (<-replies).Said())
}

func TestAWaitForNothingEndsAtCheckWait(t *testing.T) {
	_, c := serve(t, "--check-wait", "300ms")
	p := newPlan(c, step("a"))
	p.send("a", "needs_input")
	for _, more := range []args{{}, {"step_id": "a"}} {
		reply := <-p.waiting(more)
		assert.Nil(t, reply.Step)
		assert.Equal(t, "needs_approval", reply.State)
		assert.Contains(t, reply.Next, "planstep answer "+p.id+" a TEXT")
	}
}

func TestAMessageThatARefusalCannotDeliverDoesNotEndEveryWait(t *testing.T) {
	m, c := serve(t, "--check-wait", "300ms")
	p := newPlan(c, gated(step("a")))
	m.Run("note", p.id, "I am at lunch")
	began := time.Now()
	reply := <-p.waiting(args{"step_id": "a"})
	assert.GreaterOrEqual(t, time.Since(began), 300*time.Millisecond)
	assert.True(t, reply.HasCode("approval_required"), reply.Text)
	assert.Equal(t, []string{"note: I am at lunch"}, reply.Said())
}

func TestMoreWaitersThanWorkersLeaveRoomForOtherCalls(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, gated(step("a")))
	const waiters, mayWait = 110, 50
	replies := make(chan mcptest.Reply, waiters)
	for i := range waiters {
		go func() { replies <- <-p.waiting(args{"agent": fmt.Sprint("w", i)}) }()
	}
	for range waiters - mayWait {
		assert.Equal(t, "needs_approval", (<-replies).State)
	}
	p.update(args{"op": "abandon"})
	for range mayWait {
		assert.True(t, (<-replies).HasCode("plan_closed"))
	}
}

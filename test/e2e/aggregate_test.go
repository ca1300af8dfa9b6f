package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestResultsComePrerequisitesFirst(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("roof", "walls"), step("walls"))
	p.complete("walls", "roof")
	reply := c.Call("aggregate", p.args())
	assert.Equal(t, "Build the shed", reply.Goal)
	assert.Equal(t, "ready_to_aggregate", reply.State)
	assert.Equal(t, []mcptest.Step{
		{ID: "walls", Title: "Make part walls", Result: "result of walls", Evidence: "seen"},
		{ID: "roof", Title: "Make part roof", Result: "result of roof", Evidence: "seen"},
	}, reply.Results)
}

func TestAnAnswerClosesThePlanOnce(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"))
	p.complete("a")
	answer := p.args(args{"answer": "It stands"})
	reply := c.Call("aggregate", answer)
	assert.Equal(t, "completed", reply.State)
	assert.Empty(t, reply.Results)
	assert.True(t, c.Call("aggregate", answer).Repeated)
	c.Refused("plan_closed", "aggregate", p.args(args{"answer": "It fell"}))
	assert.Equal(t, "It stands", p.get().Answer)
}

func TestAnUnfinishedPlanAggregatesOnlyAsPartial(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"), step("b"), step("c", "b"), step("d"))
	p.complete("a")
	p.update(args{"op": "skip", "id": "d"})
	p.send("b", "blocked", args{"result": "no timber"})
	c.Refused("plan_unfinished", "aggregate", p.args())
	c.Refused("plan_unfinished", "aggregate", p.args(args{"answer": "Done"}))

	reply := c.Call("aggregate", p.args(args{"partial": true}))
	assert.Len(t, reply.Results, 1)
	require.Len(t, reply.Unfinished, 2)
	assert.Equal(t, "no timber", reply.Unfinished[0].Reason)
	assert.Contains(t, reply.Unfinished[1].Reason, `"b"`)
	assert.Equal(t, mcptest.IDs{"d"}, reply.Skipped)
	assert.Contains(t, reply.Text, "the ground is soft")
	assert.Equal(t, "partial", c.Call("aggregate", p.args(args{"partial": true, "answer": "Half a shed"})).State)
}

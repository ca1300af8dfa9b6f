package e2e

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func independent(count int) (steps []any) {
	for i := range count {
		steps = append(steps, step(fmt.Sprint(i)))
	}
	return steps
}

func together(count int, do func(i int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

// succeeds is Call for any goroutine.
func succeeds(t *testing.T, c *mcptest.Client, tool string, arguments args) mcptest.Reply {
	reply, err := c.Try(tool, arguments)
	assert.NoError(t, err)
	assert.Empty(t, reply.Refusal)
	return reply
}

func assertEveryResultIsStored(t *testing.T, p testPlan, count int) {
	stored := 0
	for _, page := range p.Pages("aggregate", p.args()) {
		for _, result := range page.Results {
			assert.Equal(t, "completed "+result.ID, result.Result)
			stored++
		}
	}
	assert.Equal(t, count, stored)
	assert.Equal(t, count, p.count("completed"))
}

func TestFourProcessesLoseNoStep(t *testing.T) {
	m, c := serve(t, "--max-steps", "200")
	p := newPlan(c, independent(200)...)
	workers := []*mcptest.Client{c, m.Stdio(), m.Stdio(), m.Stdio()}
	together(len(workers), func(w int) {
		for i := range 50 {
			succeeds(t, workers[w], "execute_step", p.report(fmt.Sprint(4*i+w), "completed", args{"agent": fmt.Sprint("worker ", w), "take_next": false}))
		}
	})
	assertEveryResultIsStored(t, p, 200)
}

func TestTwentyParallelCallsLoseNoStep(t *testing.T) {
	everyRoute(t, func(t *testing.T, _ *mcptest.Machine, connect connector) {
		p := newPlan(connect(nil), independent(20)...)
		together(20, func(i int) { succeeds(t, p.Client, "execute_step", p.report(fmt.Sprint(i), "completed")) })
		assertEveryResultIsStored(t, p, 20)
	})
}

func TestOfRacingAgentsExactlyOneGetsTheStep(t *testing.T) {
	m, c := serve(t)
	servers := []*mcptest.Client{c, m.Stdio(), m.Stdio()}
	for round := range 10 {
		id := c.Create(fmt.Sprint("Race ", round), step("prize"))
		var winners atomic.Int32
		together(9, func(i int) {
			take := args{"plan_id": id, "agent": fmt.Sprint("racer ", i)}
			if i%2 == 0 {
				take["step_id"] = "prize"
			}
			reply, err := servers[i%len(servers)].Try("execute_step", take)
			assert.NoError(t, err)
			if reply.Step != nil {
				winners.Add(1)
			} else if i%2 == 0 {
				assert.True(t, reply.HasCode("step_held"), reply.Text)
			}
		})
		assert.EqualValues(t, 1, winners.Load())
	}
}

func TestRacingCreatesOnANewStoreMakeOnePlan(t *testing.T) {
	m, c := serve(t)
	servers := []*mcptest.Client{c, m.Stdio(), m.Stdio()}
	together(9, func(i int) {
		succeeds(t, servers[i%len(servers)], "create_plan", args{"goal": "Tea", "steps": "Boil water"})
	})
	reply := c.Call("get_plan", args{})
	assert.Equal(t, "Tea", reply.Goal)
	assert.Empty(t, reply.Plans)
}

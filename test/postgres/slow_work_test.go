//go:build postgres

package postgres

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestChecksThatPassOnTwoReplicasCompleteTheStepOnce(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Database(t))
	o.Configure(`checks.slow.run = ['sh', '-c', 'while test -e wait; do sleep 0.05; done']`)
	token, flags := o.Token("ci", "acme", "executor"), []string{"--workspace", o.Dir, "--tenant", "acme",
		"--check-wait", "50ms"}
	first, second := connect(t, token, mcptest.Host{}, o.Replica(flags...)), connect(t, token, mcptest.Host{}, o.Replica(flags...))
	id := first.Create("Ship", args{"title": "Build it", "checks": []string{"slow"}})
	wait := o.Write("wait", "")
	report := args{"plan_id": id, "step_id": "1", "status": "completed", "result": "Built"}
	require.True(t, first.Call("execute_step", report).Checking)
	require.True(t, second.Call("execute_step", report).Checking)
	require.NoError(t, os.Remove(wait))
	for _, c := range []*mcptest.Client{first, second} {
		reply := c.Call("execute_step", report)
		for reply.Checking {
			reply = c.Call("execute_step", report)
		}
		assert.True(t, reply.Verified)
	}
	events := first.Call("get_plan", args{"plan_id": id, "history": true}).Events
	assert.Len(t, slices.DeleteFunc(events, func(e mcptest.Event) bool { return e.Kind != "completed" }), 1)
}

func TestACheckThatFailsOnTwoReplicasCountsOnce(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Database(t))
	o.Configure(`checks.slow.run = ['sh', '-c', 'while test -e wait; do sleep 0.05; done; echo Broken; test -e mended']`)
	flags := []string{"--workspace", o.Dir, "--tenant", "acme", "--check-wait", "20ms", "--max-attempts", "4"}
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica(flags...), o.Replica(flags...))
	id := c.Create("Ship", args{"title": "Build it", "checks": []string{"slow"}})
	report := args{"plan_id": id, "step_id": "1", "status": "completed", "result": "Built"}
	outcome := func() (reply mcptest.Reply) {
		for polling := true; polling; polling = reply.Checking {
			var err error
			reply, err = c.Try("execute_step", report)
			require.NoError(t, err)
		}
		return reply
	}
	for attempt := 1; attempt <= 3; attempt++ {
		wait := o.Write("wait", "")
		for range attempt { // the checks begin on one replica, and then on both
			require.True(t, c.Call("execute_step", report).Checking)
		}
		require.NoError(t, os.Remove(wait))
		told := outcome()
		assert.Contains(t, told.Text, fmt.Sprintf("(failure %d of 4)", attempt))
		assert.Contains(t, told.Text, "Broken")
	}
	o.Write("mended", "")
	assert.True(t, outcome().Verified)
	events := c.Call("get_plan", args{"plan_id": id, "history": true}).Events
	assert.Len(t, slices.DeleteFunc(events, func(e mcptest.Event) bool { return e.Kind != "check_failed" }), 3)
}

func TestModelsRunAPlanInADatabase(t *testing.T) {
	t.Parallel()
	endpoint := modeltest.Start(t, modeltest.InTurn(
		modeltest.Text(`{"steps":[{"title":"Build it"}]}`), modeltest.Text("It is built"), modeltest.Text("It has shipped")))
	o := teamtest.NewOperator(t, cluster.Database(t))
	o.Env = append(o.Env, "OPENAI_BASE_URL="+endpoint.URL, "OPENAI_API_KEY="+modeltest.Key)
	assert.Contains(t, o.Run("run", "Ship", "--model", "scripted", "--tenant", "acme"), "It has shipped")
	c := connect(t, o.Token("ci", "acme", "viewer"), mcptest.Host{}, o.Replica())
	plans := c.Call("get_plan", args{}).Plans
	require.Len(t, plans, 1)
	assert.Equal(t, "It has shipped", c.Call("get_plan", args{"plan_id": plans[0].PlanID}).Answer)
}

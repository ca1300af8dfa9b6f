//go:build postgres

package postgres

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/pgtest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

const (
	crewSize  = 16
	crewSteps = 200
)

// crew is named agents, of both eras, at work on one plan through two replicas.
type crew struct {
	t        *testing.T
	replicas []*mcptest.Server
	// lead uses only the first replica.
	lead    *mcptest.Client
	planID  string
	working sync.WaitGroup
	// milestone is called, by the agent that got it, with the count of each acknowledged report.
	milestone func(count int)

	mu sync.Mutex
	// acknowledged has the result of each step whose report was accepted.
	acknowledged   map[string]string
	lost, unserved int
}

func newCrew(t *testing.T, database string) (*crew, string) {
	o := teamtest.NewOperator(t, database)
	token := o.Token("ci", "acme", "executor")
	c := &crew{t: t, acknowledged: map[string]string{}, milestone: func(int) {}}
	c.replicas = []*mcptest.Server{o.Replica("--max-steps", "200"), o.Replica("--max-steps", "200")}
	c.lead = connect(t, token, mcptest.Host{}, c.replicas[0])
	c.planID = c.lead.Create("Convert the tables", layers(crewSteps, 20)...)
	return c, token
}

func (c *crew) start(token string) {
	var clients []*mcptest.Client
	for i := range crewSize {
		clients = append(clients, connect(c.t, token, mcptest.Host{Era: []string{mcptest.Modern, mcptest.Legacy}[i%2]}, c.replicas...))
	}
	for i, client := range clients {
		c.working.Go(func() { c.work(client, fmt.Sprint("agent-", i)) })
	}
	c.t.Cleanup(c.working.Wait)
}

func (c *crew) work(client *mcptest.Client, agent string) {
	var reply mcptest.Reply
	for reply.State != "ready_to_aggregate" && c.t.Context().Err() == nil && !c.t.Failed() {
		step := reply.Step
		if step == nil {
			time.Sleep(10 * time.Millisecond)
			reply = c.call(client, args{"plan_id": c.planID, "agent": agent})
			continue
		}
		for _, input := range step.Inputs {
			assert.NotEmpty(c.t, input.Result, "step %s began before its input", step.ID)
		}
		result := agent + " did " + step.ID
		reply = c.call(client, args{"plan_id": c.planID, "agent": agent, "step_id": step.ID, "claim": step.Claim, "status": "completed", "result": result})
		c.mu.Lock()
		assert.NotContains(c.t, c.acknowledged, step.ID, "it was done twice")
		c.acknowledged[step.ID] = result
		count := len(c.acknowledged)
		c.mu.Unlock()
		c.milestone(count)
	}
}

// call repeats a call, as a host would, until a replica has served it.
func (c *crew) call(client *mcptest.Client, arguments args) mcptest.Reply {
	for deadline := time.Now().Add(3 * time.Minute); c.t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		reply, err := client.Try("execute_step", arguments)
		if err == nil && !reply.HasCode("store_unavailable") || time.Now().After(deadline) {
			assert.NoError(c.t, err)
			assert.Empty(c.t, reply.Refusal)
			return reply
		}
		c.mu.Lock()
		if err != nil {
			c.lost++
		} else {
			c.unserved++
		}
		c.mu.Unlock()
	}
	return mcptest.Reply{}
}

// finish waits for the agents, and checks that the store has just what they were told.
func (c *crew) finish() {
	c.working.Wait()
	require.Len(c.t, c.acknowledged, crewSteps)
	stored, agents := map[string]string{}, map[string]bool{}
	for _, page := range c.lead.Pages("aggregate", args{"plan_id": c.planID}) {
		for _, step := range page.Results {
			stored[step.ID] = step.Result
		}
	}
	assert.Equal(c.t, c.acknowledged, stored)
	history := map[string][]string{}
	for _, page := range c.lead.Pages("get_plan", args{"plan_id": c.planID, "history": true}) {
		for _, event := range page.Events {
			history[event.StepID], agents[event.Agent] = append(history[event.StepID], event.Kind), true
			assert.Equal(c.t, "ci", event.Caller)
		}
	}
	for id := range stored {
		assert.ElementsMatch(c.t, []string{"taken", "completed"}, history[id], "step %s", id)
	}
	assert.Greater(c.t, len(agents), crewSize/2)
	for _, replica := range c.replicas {
		assert.Contains(c.t, replica.Log.String(), "tool=execute_step outcome=ok")
		assert.NotContains(c.t, replica.Log.String(), pgtest.Password)
	}
}

func TestTwoReplicasAndSixteenAgentsCompleteEachStepOnce(t *testing.T) {
	c, token := newCrew(t, cluster.Database(t))
	c.start(token)
	c.finish()
	assert.Zero(t, c.lost+c.unserved)
}

func TestAKilledReplicaLosesNothing(t *testing.T) {
	c, token := newCrew(t, cluster.Database(t))
	c.milestone = func(count int) {
		if count == 60 {
			assert.NoError(t, c.replicas[1].Cmd.Process.Kill())
		}
	}
	c.start(token)
	c.finish()
	assert.NotZero(t, c.lost)
}

func TestACrashOfTheDatabaseLosesNothing(t *testing.T) {
	own := pgtest.New(t)
	c, token := newCrew(t, own.Database(t))
	crashed := make(chan struct{})
	c.milestone = func(count int) {
		if count == 60 {
			own.Crash()
			close(crashed)
		}
	}
	c.start(token)
	select {
	case <-crashed:
	case <-time.After(3 * time.Minute):
		t.Fatal("the agents did not get going")
	}
	root := teamtest.Root(c.replicas[0])
	refusal := c.lead.Refused("store_unavailable", "get_plan", args{"plan_id": c.planID})
	assert.Contains(t, refusal, own.Address)
	assert.NotContains(t, refusal, pgtest.Password)
	assert.Equal(t, http.StatusOK, teamtest.Fetch(t, root+"/healthz", "", "").Status)
	assert.Equal(t, http.StatusServiceUnavailable, teamtest.Fetch(t, root+"/readyz", "", "").Status)
	assert.Contains(t, strings.Split(teamtest.Fetch(t, root+"/metrics", token, "").Body, "\n"), "planstep_store_up 0")

	require.NoError(t, own.Start())
	c.finish()
	assert.NotZero(t, c.unserved)
	assert.Zero(t, c.lost)
	assert.Equal(t, http.StatusOK, teamtest.Fetch(t, root+"/readyz", "", "").Status)
}

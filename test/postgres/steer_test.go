//go:build postgres

package postgres

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestAPersonSteersAcrossTwoReplicas(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Database(t))
	laptop, executor := mcptest.New(t), o.Token("ci", "acme", "executor")
	lead, stranger := o.Token("lead", "acme", "approver"), o.Token("eve", "other", "approver")
	flags := []string{"--workspace", o.Dir, "--tenant", "acme"}
	replicas := []*mcptest.Server{o.Replica(flags...), o.Replica(flags...)}
	turn := 0
	as := func(token string, command ...string) []string {
		turn++
		return append(command, "--server", replicas[turn%2].URL, "--token-file", laptop.Write("token", token))
	}
	agent := connect(t, executor, mcptest.Host{}, replicas...)
	closed := teamtest.Steer(t, agent, func(command ...string) string { return laptop.Run(as(lead, command...)...) })

	id := agent.Create("Dig a pond", "Dig it")
	agent.Call("execute_step", args{"plan_id": id, "step_id": "1", "status": "needs_input", "result": "How deep?"})
	for _, command := range [][]string{
		{"note", id, "Hello"}, {"answer", id, "1", "2 m"}, {"step", "skip", id, "1"}, {"step", "done", id, "1"}, {"abandon", id},
	} {
		assert.Contains(t, laptop.Try("", as(executor, command...)...).Stderr, "forbidden", command)
		assert.Contains(t, laptop.Try("", as(stranger, command...)...).Stderr, "unknown_plan", command)
	}

	replies := make(chan mcptest.Reply)
	go func() {
		reply, _ := connect(t, executor, mcptest.Host{}, replicas[0]).Try("execute_step", args{"plan_id": id, "wait": true})
		replies <- reply
	}()
	laptop.Run("answer", id, "1", "2 m", "--server", replicas[1].URL, "--token-file", laptop.Write("token", lead))
	reply := <-replies
	require.Equal(t, []string{"answer 1: 2 m"}, reply.Said())
	assert.Equal(t, "lead (on the command line)", reply.Messages[0].From)

	prune := []string{"prune", "--older-than", "0d", "--yes"}
	assert.Contains(t, laptop.Try("", as(executor, prune...)...).Stderr, "forbidden")
	assert.Contains(t, laptop.Run(as(stranger, prune...)...), "No closed plan")
	assert.Contains(t, laptop.Run(as(lead, prune...)...), "Deleted 1 plan.")
	agent.Refused("unknown_plan", "get_plan", args{"plan_id": closed})
	agent.Call("get_plan", args{"plan_id": id})
}

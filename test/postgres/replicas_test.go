//go:build postgres

package postgres

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/pgtest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestRolesTenantsAndRoutes(t *testing.T) {
	t.Parallel()
	teamtest.AccessTable(t, teamtest.NewOperator(t, cluster.Database(t)), mcptest.Legacy)
}

func TestOneReplicaTakesTheAnswerToAnothersQuestion(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Database(t))
	replicas := []*mcptest.Server{o.HTTP(), o.HTTP()} // the database alone makes them stateless
	asked := 0
	agree := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		asked++
		return &mcp.ElicitResult{Action: "accept", Content: args{"approve": true}}, nil
	}}
	older := connect(t, "", mcptest.Host{Era: mcptest.Legacy, Options: agree}, replicas...)
	take := args{"plan_id": older.Create("Ship", args{"title": "Deploy it", "approval": true}), "step_id": "1"}
	for range replicas {
		assert.Contains(t, older.Refused("approval_required", "execute_step", take), "planstep approve")
	}
	assert.Zero(t, asked)
	assert.True(t, connect(t, "", mcptest.Host{Options: agree}, replicas...).Call("execute_step", take).Step.Approved)
	assert.Equal(t, 1, asked)
}

func TestTheSameCallOnTwoReplicasMakesOnePlan(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Database(t))
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica(), o.Replica())
	var calls sync.WaitGroup
	for range 8 {
		for tool, arguments := range map[string]args{
			"create_plan": {"goal": "Ship", "steps": []string{"Build it"}},
			"update_plan": {"plan": []args{{"step": "Test it", "status": "pending"}}},
		} {
			calls.Go(func() {
				reply, err := c.Try(tool, arguments)
				assert.NoError(t, err)
				assert.Empty(t, reply.Refusal)
			})
		}
	}
	calls.Wait()
	assert.Len(t, c.Call("get_plan", args{}).Plans, 2)
}

func TestLeasesRunOnTheDatabasesClock(t *testing.T) {
	t.Parallel()
	database := cluster.Database(t)
	// With pg_catalog last on its path, the database finds this clock before its own.
	const clock = `CREATE OR REPLACE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $$ SELECT timestamptz 'TIME' $$`
	setClock := func(to string) { require.NoError(t, pgtest.Exec(database, strings.Replace(clock, "TIME", to, 1))) }
	setClock("2001-01-01 12:00Z")
	o := teamtest.NewOperator(t, database+"&search_path=public,pg_catalog")
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica(), o.Replica())
	id := c.Create("Ship", "Build it")
	c.Call("execute_step", args{"plan_id": id, "agent": "first"})
	second := args{"plan_id": id, "step_id": "1", "agent": "second"}
	assert.Contains(t, c.Refused("step_held", "execute_step", second), "until 2001-01-01T12:30:00Z")
	setClock("2001-01-01 12:31Z")
	assert.Equal(t, 2, c.Call("execute_step", second).Step.Claim)
}

func TestMigrateCopiesHistoryAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	o, database := teamtest.NewOperator(t, ""), cluster.Database(t)
	local := o.Stdio()
	open, closed := local.Create("Ship \x00 it", "Build it", "Test it", "Tag it"), local.Create("Tidy", "Sweep up")
	local.Complete(open, "1")
	local.Complete(closed, "1")
	local.Call("aggregate", args{"plan_id": closed, "answer": "Swept"})
	migrate := []string{"migrate", "--from", o.Store, "--to", database, "--tenant", "acme"}
	assert.Equal(t, "Copied 2 plans; 0 already there.\n", o.Run(migrate...))
	assert.Equal(t, "Copied 0 plans; 2 already there.\n", o.Run(migrate...))
	local.Complete(open, "2")
	assert.Equal(t, "Copied 1 plan; 1 already there.\n", o.Run(migrate...))
	o.Run("migrate", "--from", database, "--to", "back.db")
	for _, id := range []string{open, closed} {
		for _, command := range []string{"export", "history"} {
			original := o.Run(command, id, "--json")
			assert.Equal(t, original, o.Run(command, id, "--json", "--store", database, "--tenant", "acme"))
			assert.Equal(t, original, o.Run(command, id, "--json", "--store", "back.db", "--tenant", "acme"))
		}
	}

	team := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica("--store", database))
	team.Complete(open, "3")
	assert.Equal(t, "Copied 0 plans; 2 already there.\n", o.Run(migrate...), "the team's progress is not undone")
	local.Call("execute_step", args{"plan_id": open, "step_id": "3", "status": "blocked", "result": "No tags"})
	outcome := o.Try("", migrate...)
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, open)
	assert.Equal(t, "ready_to_aggregate", team.Call("get_plan", args{"plan_id": open}).State)
}

func TestTheCommandsAndTheInspectorWorkOnADatabase(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Database(t))
	o.Env = append(o.Env, "PLANSTEP_TENANT=acme")
	c := o.Stdio()
	id := c.Create("Ship the release", args{"title": "Deploy it", "approval": true}, args{"title": "Announce it", "approval": true})
	run := func(want string, command ...string) string {
		printed := o.Run(command...)
		assert.Contains(t, printed, want, command)
		assert.NotContains(t, printed, pgtest.Password, command)
		return printed
	}
	run(id, "list")
	run(id, "status")
	run("Deploy it", "show", id[:5])
	assert.NotContains(t, o.Run("list", "--tenant", "default"), id)
	run("Approved", "approve", id, "1", "--yes")
	c.Complete(id, "1")
	run("Denied", "deny", id, "2", "--reason", "too early", "--yes")
	run("too early", "history", id)
	run("Ship the release", "import", o.Write("plan.json", run("result of 1", "export", id)))
	run("2 plans", "backup", "copy.db")
	run("Deploy it", "show", id, "--store", "copy.db")
	assert.Contains(t, o.Try("", "doctor").Stdout, "holds 2 readable plans")

	page, secret, _ := strings.Cut(o.Listen("inspect").URL, "#token=")
	assert.Contains(t, teamtest.Fetch(t, page+"api/plans/"+id, secret, "").Body, "result of 1")
	watch, frames := o.Command("watch", id), &mcptest.Log{}
	watch.Stdout = frames
	require.NoError(t, watch.Start())
	assert.Eventually(t, func() bool { return strings.Contains(frames.String(), "Announce it") }, time.Minute, 10*time.Millisecond)
	require.NoError(t, watch.Process.Kill())
	_ = watch.Wait() // it was killed

	run(id, "delete", id, "--yes")
	c.Refused("unknown_plan", "get_plan", args{"plan_id": id})
}

func TestACheckIsNotGivenTheDatabasesPassword(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, strings.Replace(cluster.Database(t), ":"+pgtest.Password, "", 1))
	o.Env = append(o.Env, "PGPASSWORD="+pgtest.Password, "OTHER=inherited")
	o.Configure("[checks.env]\nrun = ['sh', '-c', 'echo $PGPASSWORD $OTHER; exit 1']")
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{},
		o.Replica("--workspace", o.Dir, "--tenant", "acme"))
	id := c.Create("Ship", args{"title": "Build it", "checks": []string{"env"}})
	refusal := c.Refused("check_failed", "execute_step", args{"plan_id": id, "step_id": "1", "status": "completed", "result": "Built"})
	assert.Contains(t, refusal, "inherited")
	assert.NotContains(t, refusal, pgtest.Password)
}

func TestADatabaseThatCannotBeWrittenIsFoundOut(t *testing.T) {
	t.Parallel()
	database := cluster.Database(t)
	o := teamtest.NewOperator(t, database)
	assert.Contains(t, o.Run("doctor"), "can be written")
	o.Store += "&default_transaction_read_only=on"
	o.Run("backup", "empty.db")
	for _, command := range [][]string{{"doctor"}, {"migrate", "--from", "empty.db", "--to", o.Store}} {
		outcome := o.Try("", command...)
		assert.Equal(t, 1, outcome.Code, command)
		assert.Contains(t, outcome.Stdout+outcome.Stderr, "read-only", command)
	}
}

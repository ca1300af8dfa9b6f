//go:build postgres

package postgres

import (
	"fmt"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestReplicasWorkBehindAPoolerInTransactionMode(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Pooled(t, cluster.Database(t), 3))
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica(), o.Replica())
	var agents sync.WaitGroup
	for agent := range 12 {
		agents.Go(func() {
			made, err := c.Try("create_plan", args{"goal": fmt.Sprint("Convert \x00 ", agent), "steps": layers(6, 2)})
			assert.NoError(t, err)
			for step := range 6 {
				report := args{"plan_id": made.PlanID, "step_id": fmt.Sprint(step + 1), "status": "completed", "result": "Done"}
				reply, err := c.Try("execute_step", report)
				assert.NoError(t, err)
				assert.Empty(t, reply.Refusal)
			}
		})
	}
	agents.Wait()
	plans := c.Call("get_plan", args{"query": "convert"}).Plans
	require.Len(t, plans, 12)
	assert.Equal(t, "completed", c.Call("aggregate", args{"plan_id": plans[0].PlanID, "answer": "Converted"}).State)
	assert.Contains(t, o.Run("backup", "copy.db"), "12 plans")
}

func TestAPoolersOtherClientsFindNothingOfOurs(t *testing.T) {
	t.Parallel()
	database := cluster.Pooled(t, cluster.Database(t), 1)
	other, err := pgx.Connect(t.Context(), database+"&default_query_exec_mode=exec&application_name=other")
	require.NoError(t, err)
	defer other.Close(t.Context())
	session := func() (state string) {
		require.NoError(t, other.QueryRow(t.Context(), `SELECT concat_ws(' ',
			pg_backend_pid(), nullif(current_setting('planstep.format', true), ''),
			(SELECT string_agg(name || '=' || setting, ' ' ORDER BY name) FROM pg_settings WHERE source = 'session'),
			(SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_locks
				WHERE locktype = 'advisory' AND pid = pg_backend_pid()))`).Scan(&state))
		return state
	}
	before := session()

	o := teamtest.NewOperator(t, database)
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica())
	id := c.Create("Ship", "Build it", "Test it")
	c.Complete(id, "1")
	o.Run("migrate", "--upgrade")
	o.Run("note", id, "Mind the tests", "--tenant", "acme")
	c.Complete(id, "2")
	assert.Equal(t, before, session())
	_, err = other.Exec(t.Context(), `DELETE FROM planstep_plans`)
	assert.ErrorContains(t, err, "upgrade planstep", "an older build must not pass for ours")
}

//go:build postgres

package formats

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUpgradeOfADatabaseKilledHalfWayChangesNothing(t *testing.T) {
	t.Parallel()
	for format := 1; format <= releasedFormat; format++ {
		m, plans := fixture{format, "", database}.unpack(t)
		dump := func() []string { return strings.Split(string(cluster.Dump(t, m.Store)), "\n") }
		before := dump()
		// This plan is the last but one to be migrated, so locking its records stops the upgrade just short of its end.
		holder, err := pgx.Connect(t.Context(), m.Store)
		require.NoError(t, err)
		_, err = holder.Exec(t.Context(),
			`BEGIN; SELECT FROM planstep_records WHERE plan = '`+plans.id(t, partial)+`' FOR UPDATE`)
		require.NoError(t, err)
		upgrade := m.Command("migrate", "--upgrade")
		require.NoError(t, upgrade.Start())
		require.Eventually(t, func() (waits bool) {
			const sql = `SELECT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
			return holder.QueryRow(t.Context(), sql).Scan(&waits) == nil && waits
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, upgrade.Process.Kill())
		require.Error(t, upgrade.Wait())
		require.NoError(t, holder.Close(t.Context()))

		assert.ElementsMatch(t, before, dump())
		assert.Contains(t, m.Run("migrate", "--upgrade"), "Upgraded")
		assertHolds(t, "plans", plans.values(t), exportAll(t, m).values(t))
	}
}

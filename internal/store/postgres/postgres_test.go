//go:build postgres

package postgres

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/pgtest"
	"github.com/planstep/planstep/internal/testkit/storetest"
)

var cluster *pgtest.Cluster

func TestMain(m *testing.M) { pgtest.Main(m, &cluster) }

func open(t *testing.T, url string) *Store {
	s, err := New(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// touch creates or rewrites a plan, calling held while it has the plan to itself.
func touch(t *testing.T, s *Store, id string, held func()) error {
	return s.Update(t.Context(), func(tx store.Tx) error {
		_, _ = tx.Head(id) // any failure but ErrNotFound also fails the commit
		if held != nil {
			held()
		}
		return tx.Save(store.Write{ID: id})
	})
}

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		url := cluster.Database(t)
		return func() store.Store { return open(t, url) }
	})
}

func TestSuiteBehindAPooler(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		url := cluster.Pooled(t, cluster.Database(t), 4)
		return func() store.Store { return open(t, url) }
	})
}

func TestReplicasThatStartTogetherAllMigrate(t *testing.T) {
	for _, url := range []string{cluster.Database(t), cluster.Pooled(t, cluster.Database(t), 4)} {
		var replicas sync.WaitGroup
		for i := range 12 {
			s := open(t, url)
			replicas.Go(func() { assert.NoError(t, touch(t, s, fmt.Sprint(i), nil)) })
		}
		replicas.Wait()
	}
}

func TestMigrationsAreNumberedInOrder(t *testing.T) {
	files, err := migrations.ReadDir("migrations")
	require.NoError(t, err)
	for i, file := range files {
		assert.True(t, strings.HasPrefix(file.Name(), fmt.Sprintf("%04d_", i+1)), file.Name())
	}
	assert.GreaterOrEqual(t, len(files), store.Format)
}

func TestANewerSchemaIsLeftAlone(t *testing.T) {
	url := cluster.Database(t)
	connected := open(t, url)
	require.NoError(t, touch(t, connected, "p", nil))
	require.NoError(t, pgtest.Exec(url, "INSERT INTO planstep_migrations (number) VALUES (99)"))
	for _, s := range []*Store{connected, open(t, url)} {
		assert.ErrorContains(t, touch(t, s, "p", nil), "version 99, which is newer")
	}
}

const plainWrite = `INSERT INTO planstep_plans VALUES ('plain', '', '')`

func TestAnOlderDatabaseIsRefusedUntilItIsUpgraded(t *testing.T) {
	url := cluster.FirstFormatDatabase(t)
	s := open(t, url)
	saveUnread := func(tx store.Tx) error { return tx.Save(store.Write{ID: "plain"}) }
	require.ErrorContains(t, s.Update(t.Context(), saveUnread), "planstep migrate --upgrade")
	require.ErrorContains(t, s.View(t.Context(), func(tx store.Tx) error {
		return tx.Scan(store.TagPlans, func(string, []byte) bool { return true })
	}), "planstep migrate --upgrade")
	require.NoError(t, pgtest.Exec(url, plainWrite), "the refused update has left a row")

	var upgrades atomic.Int64
	var operators sync.WaitGroup
	for range 4 {
		operator := open(t, url)
		operators.Go(func() {
			if upgraded, err := operator.Upgrade(t.Context()); assert.NoError(t, err) && upgraded {
				upgrades.Add(1)
			}
		})
	}
	operators.Wait()
	assert.EqualValues(t, 1, upgrades.Load())
	assert.NoError(t, s.Update(t.Context(), saveUnread), "a replica that was connected before must notice")
	for _, olderBuild := range []string{plainWrite, `UPDATE planstep_plans SET graph = ''`, `DELETE FROM planstep_plans`} {
		assert.ErrorContains(t, pgtest.Exec(url, olderBuild), "upgrade planstep")
		assert.ErrorContains(t, pgtest.Exec(url, "SET planstep.format = '2'; "+olderBuild), "upgrade planstep")
	}
}

func TestAnUpgradeThatIsCutOffChangesNothing(t *testing.T) {
	url := cluster.FirstFormatDatabase(t)
	s := open(t, url)
	// A script's last statement writes the ledger, so this stops the upgrade after it has made the trigger.
	holder, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer holder.Close(t.Context())
	_, err = holder.Exec(t.Context(), `BEGIN; LOCK planstep_migrations IN SHARE MODE`)
	require.NoError(t, err)
	ended := make(chan error)
	go func() { _, err := s.Upgrade(t.Context()); ended <- err }()
	require.Eventually(t, func() bool {
		cut, err := holder.Exec(t.Context(),
			`SELECT pg_terminate_backend(pid) FROM pg_locks
				WHERE NOT granted AND relation = 'planstep_migrations'::regclass
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
		return err == nil && cut.RowsAffected() > 0
	}, time.Minute, 10*time.Millisecond)
	require.Error(t, <-ended)
	require.NoError(t, holder.Close(t.Context()))

	require.NoError(t, pgtest.Exec(url, `UPDATE planstep_plans SET graph = ''`), "older builds are shut out")
	upgraded, err := s.Upgrade(t.Context())
	require.NoError(t, err)
	assert.True(t, upgraded)
}

func TestABusyPlanDoesNotHoldUpAnother(t *testing.T) {
	s := open(t, cluster.Database(t)+"&pool_max_conns=2")
	require.NoError(t, touch(t, s, "busy", nil))
	const waiters = 8
	var waiting sync.WaitGroup
	require.NoError(t, touch(t, s, "busy", func() {
		for range waiters {
			waiting.Go(func() { assert.NoError(t, touch(t, s, "busy", nil)) })
		}
		require.Eventually(t, func() bool {
			s.turns.mu.Lock()
			defer s.turns.mu.Unlock()
			return s.turns.queues["plan busy of "].members == 1+waiters
		}, patience, patience/1000)
		assert.NoError(t, touch(t, s, "other", nil))
	}))
	waiting.Wait()
	assert.Empty(t, s.turns.queues)
}

func TestWaitingForAPlanHasADeadline(t *testing.T) {
	t.Parallel()
	url := cluster.Database(t)
	s, other := open(t, url), open(t, url)
	require.NoError(t, touch(t, s, "p", nil))
	require.NoError(t, touch(t, s, "p", func() {
		assert.ErrorContains(t, touch(t, other, "p", nil), "try again")
	}))
	assert.NoError(t, touch(t, other, "p", nil))
}

func TestDeadConnectionsAreReplacedUnnoticed(t *testing.T) {
	url := cluster.Database(t)
	s := open(t, url)
	require.NoError(t, touch(t, s, "p", nil))
	endOthers := func() {
		require.NoError(t, pgtest.Exec(url, "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'planstep'"))
	}
	endOthers()
	assert.NoError(t, touch(t, s, "p", nil))
	assert.ErrorContains(t, touch(t, s, "p", endOthers), "may have been saved", "a transaction that has begun is never run again")
}

func TestCommitsAreSyncedWhateverTheDatabaseSays(t *testing.T) {
	for usual, ours := range map[string]string{"off": "on", "remote_apply": "remote_apply"} {
		direct := cluster.Database(t)
		require.NoError(t, pgtest.Exec(direct, `DO $$ BEGIN
			EXECUTE format('ALTER DATABASE %I SET synchronous_commit = `+usual+`', current_database()); END $$`))
		for _, url := range []string{direct, cluster.Pooled(t, direct, 1)} {
			assert.Equal(t, ours, ask(t, open(t, url), `SHOW synchronous_commit`))
		}
	}
}

func TestStatementsArePreparedOnlyWhereTheyStay(t *testing.T) {
	direct := cluster.Database(t)
	for url, prepared := range map[string]string{
		direct: "true", cluster.Pooled(t, direct, 1): "false", direct + "&default_query_exec_mode=exec": "false",
	} {
		assert.Equal(t, prepared, ask(t, open(t, url), `SELECT (count(*) > 0)::text FROM pg_prepared_statements`))
	}
}

func ask(t *testing.T, s *Store, sql string) (answer string) {
	require.NoError(t, store.Touch(t.Context(), s))
	require.NoError(t, s.View(t.Context(), func(view store.Tx) error {
		view.(*tx).queue(sql).QueryRow(func(row pgx.Row) error { return row.Scan(&answer) })
		return view.(*tx).send()
	}))
	return answer
}

func TestErrorsNameTheCauseAndNotThePassword(t *testing.T) {
	url := cluster.Database(t)
	for cause, url := range map[string]string{
		"password authentication failed": strings.Replace(url, pgtest.Password, pgtest.Password+"x", 1),
		"does not exist":                 strings.Replace(url, "?", "-absent?", 1),
		"TLS":                            strings.Replace(url, "sslmode=disable", "sslmode=require", 1),
	} {
		err := touch(t, open(t, url), "p", nil)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), pgtest.Password)
	}
	wrongPassword := strings.NewReplacer(pgtest.Password, "x", "sslmode=disable", "sslmode=prefer").Replace(url)
	assert.NotContains(t, touch(t, open(t, wrongPassword), "p", nil).Error(), "TLS")
}

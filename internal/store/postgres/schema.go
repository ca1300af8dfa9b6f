package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/upgrade"
)

// migrations has one script for each format, whose number starts its name.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	formatSQL    = `SELECT coalesce(max(number), 0) FROM planstep_migrations`
	hasTablesSQL = `SELECT coalesce(to_regclass('planstep_migrations'), to_regclass('planstep_plans')) IS NOT NULL`
	ledgerSQL    = `CREATE TABLE IF NOT EXISTS planstep_migrations (
		number integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now())`
)

var errNoTables = errors.New("its tables are missing, as they are while a backup is restored; " +
	"try again afterwards, or make empty ones with `planstep migrate --upgrade`")

// refuseFormat refuses every format but this build's.
func refuseFormat(format int) error {
	switch {
	case format == 0:
		return errNoTables
	case format < store.Format:
		return fmt.Errorf("it has format %d, and this planstep needs format %d; back it up, and then have its "+
			"operator run `planstep migrate --upgrade`, after which older versions cannot use it", format, store.Format)
	case format > store.Format:
		return fmt.Errorf("its schema has version %d, which is newer than this build's %d, "+
			"and was left as it is; upgrade planstep", format, store.Format)
	}
	return nil
}

// everHadTables stays true once it has been. Tables that vanish are about to be restored, and
// new ones would be in the way of that. It needs neither a lock nor the right to create tables.
func (s *Store) everHadTables(ctx context.Context) (bool, error) {
	if s.sawTables.Load() {
		return true, nil
	}
	t := s.begin(ctx, false)
	defer t.end()
	t.anyFormat = true
	has, err := t.hasTables()
	if has {
		s.sawTables.Store(true)
	}
	return has, err
}

func (t *tx) hasTables() (has bool, err error) {
	t.queue(hasTablesSQL).QueryRow(func(row pgx.Row) error { return row.Scan(&has) })
	err = t.send()
	return has, err
}

// Upgrade implements store.Store. Nothing else upgrades a database, since that stops a team's older replicas.
func (s *Store) Upgrade(ctx context.Context) (upgraded bool, err error) { return s.migrate(ctx, true) }

// migrate gives an empty database its tables, and on request upgrades one that has some.
func (s *Store) migrate(ctx context.Context, mayUpgrade bool) (upgraded bool, err error) {
	t := s.begin(ctx, true)
	defer t.end()
	t.anyFormat = true
	if mayUpgrade {
		t.queue(`SET LOCAL lock_timeout = 0`)
		t.queue(`SET LOCAL idle_in_transaction_session_timeout = '10min'`)
		t.allowance = 10 * time.Minute // another upgrade may be under way
	}
	t.queue(lockSQL, lockKey("migrations"))
	if has, err := t.hasTables(); err != nil || has && !mayUpgrade {
		return false, err
	}
	format, err := t.runScripts()
	if err != nil {
		return false, s.explain(err)
	}
	if upgraded = format > 0 && format < store.Format; upgraded {
		if err := upgrade.All(t, format); err != nil {
			return false, err
		}
	}
	t.wrote = true
	return upgraded, t.commit()
}

// runScripts brings the tables to today's format, and returns the one that they had, or 0 if there were none.
func (t *tx) runScripts() (format int, err error) {
	if _, err := t.conn.Exec(t.ctx, ledgerSQL); err != nil {
		return 0, err
	}
	if err := t.conn.QueryRow(t.ctx, formatSQL).Scan(&format); err != nil {
		return 0, err
	}
	if format >= store.Format {
		return format, refuseFormat(format)
	}
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return 0, err
	}
	for number := format + 1; number <= store.Format; number++ {
		script, err := migrations.ReadFile(files[number-1])
		if err != nil {
			return 0, err
		}
		script = fmt.Appendf(script, "INSERT INTO planstep_migrations (number) VALUES (%d)", number)
		if _, err := t.conn.Exec(t.ctx, string(script)); err != nil {
			return 0, fmt.Errorf("migration %d failed, and was undone: %w", number, err)
		}
	}
	return format, nil
}

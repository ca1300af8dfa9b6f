package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/planstep/planstep/internal/store"
)

// migrations has one script for each format, whose number starts its name.
//
//go:embed migrations/*.sql
var migrations embed.FS

const formatSQL = `SELECT coalesce(max(number), 0) FROM planstep_migrations`

const sessionSettings = `
	-- An upgraded database takes writes only from connections that say this.
	SET planstep.format = '2';
	SET lock_timeout = '4s';
	-- A replica that stops answering must not keep a plan locked.
	SET idle_in_transaction_session_timeout = '15s';
	-- Each statement is a lookup by index, even if it was planned when the tables were empty.
	SET plan_cache_mode = force_generic_plan;
	SET enable_seqscan = off;
	SET jit = off;
	-- An acknowledged write is on disk. Stricter values stand.
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

// prepare readies each new connection, so a database that was out of reach at
// start-up, or has been replaced since, still gets its tables.
func prepare(ctx context.Context, conn *pgx.Conn) error {
	briefly, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := conn.Exec(briefly, sessionSettings); err != nil {
		return err
	}
	// With nothing to apply, this needs neither a lock nor the right to create tables.
	if applied, err := appliedMigrations(briefly, conn); err != nil || applied >= store.FirstFormat {
		return err
	}
	_, err := migrate(ctx, conn, false)
	return err
}

// migrate gives an empty database the newest format, and on request one that has
// tables. For a new connection, it goes on in the background if the caller gives up.
func migrate(ctx context.Context, conn *pgx.Conn, upgrade bool) (changed bool, err error) {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL lock_timeout = 0`); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, lockSQL, lockKey("migrations")); err != nil {
			return err
		}
		const ledger = `CREATE TABLE IF NOT EXISTS planstep_migrations (number integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now())`
		if _, err := tx.Exec(ctx, ledger); err != nil {
			return err
		}
		applied, err := appliedMigrations(ctx, conn)
		if applied > 0 && !upgrade {
			return err
		}
		for ; err == nil && applied < store.FormatVersion; applied++ {
			changed, err = true, apply(ctx, tx, applied+1, files[applied])
		}
		return err
	})
	return changed, err
}

func apply(ctx context.Context, tx pgx.Tx, number int, file string) error {
	script, err := migrations.ReadFile(file)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, string(script)); err != nil {
		return fmt.Errorf("migration %d failed, and was undone: %w", number, err)
	}
	_, err = tx.Exec(ctx, `INSERT INTO planstep_migrations (number) VALUES ($1)`, number)
	return err
}

func appliedMigrations(ctx context.Context, conn *pgx.Conn) (applied int, err error) {
	var begun bool
	if err := conn.QueryRow(ctx, `SELECT to_regclass('planstep_migrations') IS NOT NULL`).Scan(&begun); err != nil || !begun {
		return 0, err
	}
	err = conn.QueryRow(ctx, formatSQL).Scan(&applied)
	if applied > store.FormatVersion {
		err = fmt.Errorf("its schema has version %d, which is newer than this build's %d, "+
			"and was left as it is; upgrade planstep", applied, store.FormatVersion)
	}
	return applied, err
}

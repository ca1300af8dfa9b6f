package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// settingsSQL sets what planstep needs: until the transaction ends if $1 is true, and else for the connection.
const settingsSQL = `SELECT
	-- An upgraded database takes writes only from those who say this.
	set_config('planstep.format', '3', $1),
	set_config('lock_timeout', '4s', $1),
	-- A replica that stops answering must not keep a plan locked.
	set_config('idle_in_transaction_session_timeout', '15s', $1),
	-- Each statement is a lookup by index, even if it was planned when the tables were empty.
	set_config('plan_cache_mode', 'force_generic_plan', $1),
	set_config('enable_seqscan', 'off', $1),
	set_config('jit', 'off', $1),
	-- An acknowledged write is on disk. Stricter values stand.
	set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), $1)`

const directKey = "planstep.direct"

// isDirect reports whether a connection has a process of the database to itself. A pooler may
// lend that process to others between transactions, so nothing may be left in it or expected of it.
func isDirect(conn *pgx.Conn) bool { return conn.PgConn().CustomData()[directKey] == true }

// prepare readies each new connection.
func prepare(ctx context.Context, conn *pgx.Conn) error {
	briefly, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// A pooler greets its clients with a process id that it has made up.
	var process int64
	if err := conn.QueryRow(briefly, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&process); err != nil {
		return err
	}
	if process == int64(conn.PgConn().PID()) {
		conn.PgConn().CustomData()[directKey] = true
		if _, err := conn.Exec(briefly, settingsSQL, pgx.QueryExecModeExec, false); err != nil {
			return err
		}
	}
	return nil
}

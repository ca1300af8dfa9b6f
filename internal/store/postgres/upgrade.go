package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/planstep/planstep/internal/store"
)

// Upgrade implements store.Store. Nothing else upgrades a database, since that stops a team's older replicas.
func (s *Store) Upgrade(ctx context.Context) (upgraded bool, err error) {
	briefly, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := s.pool.Acquire(briefly)
	if err != nil {
		return false, s.explain(err)
	}
	defer conn.Release()
	if upgraded, err = migrate(ctx, conn.Conn(), store.FormatVersion); err != nil {
		return false, s.explain(err)
	}
	return upgraded, nil
}

// formatKey is where a connection remembers the format that it has seen, which can only rise.
const formatKey = "planstep format"

// require ends the transaction unless the database has at least this format.
func (t *tx) require(format int) error {
	if format <= store.FirstFormat || t.failure != nil {
		return t.failure
	}
	if t.conn != nil {
		if seen, _ := t.conn.Conn().PgConn().CustomData()[formatKey].(int); seen >= format {
			return nil
		}
	}
	var current int
	t.queue(formatSQL).QueryRow(func(row pgx.Row) error { return row.Scan(&current) })
	if err := t.send(); err != nil {
		return err
	}
	t.conn.Conn().PgConn().CustomData()[formatKey] = current
	if current < format {
		t.failure = fmt.Errorf("the store %s has format %d, and this change needs format %d; "+
			"its operator can run `planstep migrate --upgrade`, after which older versions of planstep cannot write it",
			t.store.name, current, format)
	}
	return t.failure
}

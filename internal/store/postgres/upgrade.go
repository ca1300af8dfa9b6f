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
	if upgraded, err = migrate(ctx, conn.Conn(), true); err != nil {
		return false, s.explain(err)
	}
	return upgraded, nil
}

// queueFormat asks for the database's format, until that is the newest: it can only rise.
func (s *session) queueFormat() {
	if s.store.format.Load() < store.FormatVersion {
		s.queue(formatSQL).QueryRow(func(row pgx.Row) error {
			var format int32
			err := row.Scan(&format)
			if format > s.store.format.Load() {
				s.store.format.Store(format)
			}
			return err
		})
	}
}

func (t *tx) FirstFormatOnly() bool { return t.store.format.Load() <= store.FirstFormat }

// require ends the transaction unless the database has at least this format.
func (t *tx) require(format int) error {
	if format <= max(store.FirstFormat, int(t.store.format.Load())) || t.failure != nil {
		return t.failure
	}
	t.queueFormat()
	if err := t.send(); err != nil {
		return err
	}
	current := int(t.store.format.Load())
	if current < format {
		t.failure = fmt.Errorf("the store %s has format %d, and this change needs format %d; "+
			"its operator can run `planstep migrate --upgrade`, after which older versions of planstep cannot write it",
			t.store.name, current, format)
	}
	return t.failure
}

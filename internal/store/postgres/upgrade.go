package postgres

import (
	"context"
	"fmt"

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

// require ends the transaction unless the database has at least this format. Each
// transaction asks anew, since an upgrade or a restored backup can change the answer.
func (t *tx) require(format int) error {
	if format <= store.FirstFormat || t.failure != nil {
		return t.failure
	}
	if _, err := t.Now(); err != nil {
		return err
	}
	if t.format < format {
		t.failure = fmt.Errorf("the store %s has format %d, and this change needs format %d; "+
			"its operator can run `planstep migrate --upgrade`, after which older versions of planstep cannot write it",
			t.store.name, t.format, format)
	}
	return t.failure
}

package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/planstep/planstep/internal/store"
)

// session carries a transaction in as few round trips as it can: BEGIN travels
// with the first read, and writes with the next read or with COMMIT.
type session struct {
	ctx   context.Context
	store *Store
	write bool
	// anyFormat is for the transactions that look for the tables, or make them.
	anyFormat bool

	conn *pgxpool.Conn
	// turns gives back those that the transaction has taken.
	turns []func()
	// firstLock names what the first round trip will wait for, if anything.
	firstLock string
	unsent    []*pgx.QueuedQuery
	// allowance is the time beyond patience that the unsent statements may take.
	allowance time.Duration
	wrote     bool
	// failure ends the transaction, whatever its function goes on to do.
	failure error
}

func (s *Store) begin(ctx context.Context, write bool) *tx {
	return &tx{session: session{ctx: ctx, store: s, write: write}}
}

func (s *session) queue(sql string, arguments ...any) *pgx.QueuedQuery {
	query := &pgx.QueuedQuery{SQL: sql, Arguments: arguments}
	s.unsent = append(s.unsent, query)
	return query
}

// allow makes room for a transfer of so many rows and bytes.
func (s *session) allow(rows, bytes int) {
	s.allowance += time.Duration(rows)*5*time.Millisecond + time.Duration(bytes)*time.Microsecond
}

// send makes a round trip with all that is queued.
func (s *session) send() error {
	if s.failure != nil {
		return s.failure
	}
	first := s.conn == nil
	err := s.exchange()
	if s.findServerAgain(err) && first { // nothing has happened yet
		s.conn.Release()
		s.conn = nil
		err = s.exchange()
	}
	s.unsent, s.allowance = nil, 0
	if err != nil {
		s.failure = s.store.explain(err)
	}
	return s.failure
}

func (s *session) exchange() error {
	batch := &pgx.Batch{}
	if s.conn == nil {
		if err := s.connect(); err != nil {
			return err
		}
		s.queueBegin(batch)
	}
	// Copies, because the driver notes in each how its connection has prepared it.
	for _, query := range s.unsent {
		batch.Queue(query.SQL, query.Arguments...).Fn = query.Fn
	}
	ctx, cancel := context.WithTimeout(s.ctx, patience+s.allowance)
	defer cancel()
	if conn := s.conn.Conn(); s.store.prepares && isDirect(conn) {
		for _, query := range batch.QueuedQueries {
			if _, err := conn.Prepare(ctx, query.SQL, query.SQL); err != nil { // once for each connection
				return err
			}
		}
	}
	return s.conn.SendBatch(ctx, batch).Close()
}

func (s *session) queueBegin(batch *pgx.Batch) {
	if s.write {
		batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	} else {
		batch.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
	}
	if !isDirect(s.conn.Conn()) {
		batch.Queue(settingsSQL, true)
	}
	if s.anyFormat {
		return
	}
	// An upgrade or a restore can change the format at any time. Both lock this table, and so wait their turn.
	batch.Queue(`LOCK planstep_plans IN ACCESS SHARE MODE`)
	batch.Queue(formatSQL).QueryRow(func(row pgx.Row) error {
		var format int
		if err := row.Scan(&format); err != nil {
			return err
		}
		return refuseFormat(format)
	})
}

func (s *session) connect() (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	if s.turns == nil {
		if err := s.takeTurns(ctx); err != nil {
			return err
		}
	}
	s.conn, err = s.store.pool.Acquire(ctx)
	return err
}

// takeTurns holds nothing in the database yet, so it cannot deadlock with the locks there.
func (s *session) takeTurns(ctx context.Context) error {
	tenant, named := store.TenantOf(ctx)
	if s.firstLock != "" {
		// Each tenant has its own turns, since one is kept during the wait for a share, and anyone can name any plan.
		release, err := s.store.turns.take(ctx, s.firstLock+" of "+tenant, 1)
		if err != nil {
			return err
		}
		s.turns = append(s.turns, release)
	}
	if named {
		release, err := s.store.takeShare(ctx, tenant, s.write)
		if err != nil {
			return err
		}
		s.turns = append(s.turns, release)
	}
	return nil
}

func (s *session) commit() error {
	if s.conn == nil {
		if !s.wrote {
			// An update that does nothing asks whether the store can be written, as it does of a file.
			s.queue(`UPDATE planstep_plans SET header = header WHERE false`)
		}
		// COMMIT cannot travel with the question of the format, whose answer would come too late.
		if err := s.send(); err != nil {
			return err
		}
	}
	if s.failure != nil || !s.wrote {
		return s.failure
	}
	s.queue(`COMMIT`)
	err := s.send()
	if err != nil && s.conn != nil && s.conn.Conn().IsClosed() {
		return fmt.Errorf("%w (the connection ended during the commit, so the change may have been saved)", err)
	}
	return err
}

func (s *session) end() {
	if s.conn != nil {
		if conn := s.conn.Conn(); !conn.IsClosed() && conn.PgConn().TxStatus() != 'I' {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), patience)
			defer cancel()
			_, _ = conn.Exec(ctx, `ROLLBACK`) // if this fails, the pool closes the connection
		}
		s.conn.Release()
	}
	for _, release := range s.turns {
		release()
	}
}

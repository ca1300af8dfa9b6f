// Package postgres stores plans in PostgreSQL, where any number of replicas can
// share them. An update locks only the rows of the plans that it reads.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"github.com/planstep/planstep/internal/store"
)

const (
	// patience bounds each wait: for a turn and a connection, or for an answer.
	patience           = 5 * time.Second
	defaultConnections = 16
	lockNotAvailable   = "55P03"
	undefinedTable     = "42P01"
)

// Store is a store.Store in a database.
type Store struct {
	pool *pgxpool.Pool
	// connections is the most that the pool opens.
	connections int
	// prepares is true unless the URL chooses how statements are sent.
	prepares bool
	// failover paces the search for a server that can be written.
	failover  rate.Sometimes
	turns     turns
	name      string
	sawTables atomic.Bool
}

// New returns the store at a postgres:// URL. It connects when it is first used,
// and its first update makes the tables.
func New(url string) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = defaultConnections
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = patience / 2 // leaves time for a second host
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "planstep"
	}
	if config.PingTimeout == 0 {
		config.PingTimeout = patience / 2
	}
	config.AfterConnect = prepare
	s := &Store{
		name:  "postgres://" + net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))) + "/" + conn.Database,
		turns: turns{queues: map[string]*queue{}}, connections: int(config.MaxConns),
		prepares: conn.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement,
		failover: rate.Sometimes{Interval: time.Second},
	}
	if s.prepares {
		conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // safe behind a pooler; see session.exchange
	}
	s.pool, err = pgxpool.NewWithConfig(context.Background(), config)
	return s, err
}

// String names the database, without its user or password.
func (s *Store) String() string { return s.name }

// Close waits for the transactions that still run.
func (s *Store) Close() error {
	s.pool.Close()
	return nil
}

// View implements store.Store.
func (s *Store) View(ctx context.Context, fn func(store.Tx) error) error {
	if made, err := s.everHadTables(ctx); err != nil {
		return err
	} else if !made {
		return fn(store.Empty{})
	}
	t := s.begin(ctx, false)
	defer t.end()
	return fn(t)
}

// Update implements store.Store.
func (s *Store) Update(ctx context.Context, fn func(store.Tx) error) error {
	made, err := s.everHadTables(ctx)
	if err == nil && !made {
		_, err = s.migrate(ctx, false)
	}
	if err != nil {
		return err
	}
	s.sawTables.Store(true)
	t := s.begin(ctx, true)
	defer t.end()
	if err := fn(t); err != nil {
		return err
	}
	return t.commit()
}

// Erase implements store.Store. No client can reach the server's log or its backups, and rewriting the
// tables would stop every tenant, so that is for the operator to decide.
func (s *Store) Erase(context.Context, string) ([]string, error) {
	return []string{"PostgreSQL keeps deleted text in its tables' files until its operator runs VACUUM FULL, " +
		"and in its write-ahead log and its backups until those expire."}, nil
}

func (s *Store) explain(err error) error {
	cause := strings.Join(strings.Fields(err.Error()), " ")
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case refused && refusal.Code == lockNotAvailable:
		cause = "another transaction keeps the plan locked; try again"
	case refused && refusal.Code == undefinedTable:
		cause = errNoTables.Error()
	case refused && refusal.Code == readOnlyTransaction:
		cause = "its server is read-only, as an old primary is after a failover; try again, or name the primary"
	case refused && connecting:
		cause = refusal.Message // without the driver's other attempts, such as one with TLS, which mislead
	case refused:
		cause = strings.Replace(cause, refusal.Severity+": ", "", 1)
	case timedOut(err):
		cause = "it did not answer in time; try again"
	default:
		// The driver lists each attempt, with and without TLS.
		if fault, ok := errors.AsType[*net.OpError](err); ok {
			cause = fmt.Sprintf("it cannot be reached (%v); try again", fault.Err)
		}
	}
	return fmt.Errorf("the store %s cannot be used: %s", s.name, cause)
}

func timedOut(err error) bool { return errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err) }

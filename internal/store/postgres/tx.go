package postgres

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/planstep/planstep/internal/store"
)

const (
	lockSQL = `SELECT pg_advisory_xact_lock($1)`
	headSQL = `SELECT header, graph, clock_timestamp() FROM planstep_plans WHERE id = $1`
	// The outer query reads the clock after any wait for the row.
	lockHeadSQL = `SELECT header, graph, clock_timestamp()
		FROM (SELECT header, graph FROM planstep_plans WHERE id = $1 FOR UPDATE) p`
	// The subquery is one lookup a key, however many records the plan has.
	recordsSQL = `SELECT k, (SELECT value FROM planstep_records WHERE plan = $1 AND key = k) FROM unnest($2::bytea[]) k`
	scanSQL    = `SELECT created, plan, (SELECT header FROM planstep_plans WHERE id = plan) FROM planstep_tags
		WHERE tag = $1 AND (tag, created, plan) < ($1, $2, $3) ORDER BY created DESC, plan DESC LIMIT $4`
	saveHeadSQL = `INSERT INTO planstep_plans VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET header = excluded.header, graph = excluded.graph`
	changeHeadSQL  = `UPDATE planstep_plans SET header = $2, graph = $3 WHERE id = $1`
	saveRecordsSQL = `INSERT INTO planstep_records SELECT $1, * FROM unnest($2::bytea[], $3::bytea[])
		ON CONFLICT (plan, key) DO UPDATE SET value = excluded.value`
	untagSQL = `DELETE FROM planstep_tags WHERE plan = $1`
	tagSQL   = `INSERT INTO planstep_tags SELECT DISTINCT unnest($1::text[]), $2::bigint, $3::bytea`
)

// tx is a store.Tx.
type tx struct {
	session
	// now is the database's clock when the last lock was got or head read.
	now time.Time
	// locked is the plan whose row was last locked, and so is known to exist.
	locked string
}

func (t *tx) Now() (time.Time, error) {
	if t.now.IsZero() {
		t.queueClock()
		if err := t.send(); err != nil {
			return time.Time{}, err
		}
	}
	return t.now, nil
}

func (t *tx) queueClock() {
	t.queue(`SELECT clock_timestamp()`).QueryRow(func(row pgx.Row) error { return row.Scan(&t.now) })
}

func (t *tx) Lock(name string) error {
	t.firstLock = "name " + name
	t.queue(lockSQL, lockKey(name))
	t.queueClock()
	return t.send()
}

func lockKey(name string) int64 {
	sum := sha256.Sum256([]byte("planstep " + name))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func (t *tx) Head(id string) (head store.Head, err error) {
	sql, found := headSQL, false
	if t.write {
		sql, t.firstLock = lockHeadSQL, "plan "+id
	}
	t.queue(sql, []byte(id)).QueryRow(func(row pgx.Row) error {
		err := row.Scan(&head.Header, &head.Graph, &t.now)
		if found = err == nil; errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		return err
	})
	if err = t.send(); err == nil && !found {
		err = store.ErrNotFound
	} else if err == nil && t.write {
		t.locked = id
	}
	return head, err
}

func (t *tx) Records(id string, keys ...string) (map[string][]byte, error) {
	records := make(map[string][]byte, len(keys))
	t.allow(len(keys), 0)
	t.queue(recordsSQL, []byte(id), asBytes(keys)).Query(collectInto(records))
	return records, t.send()
}

// collectInto reads rows of keys and values, leaving out those with no value.
func collectInto(records map[string][]byte) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		clear(records) // of what an old primary answered
		var key, value []byte
		_, err := pgx.ForEachRow(rows, []any{&key, &value}, func() error {
			if value != nil {
				records[string(key)] = value
			}
			return nil
		})
		return err
	}
}

// Scan reads in growing pages, since most scans stop early and visit may need the connection.
func (t *tx) Scan(tag string, visit func(id string, header []byte) bool) error {
	created, id := int64(math.MaxInt64), []byte{}
	for size := 16; ; size = min(4*size, 1024) {
		var ids []string
		var headers [][]byte
		t.queue(scanSQL, tag, created, id, size).Query(func(rows pgx.Rows) error {
			var header []byte
			ids, headers = nil, nil
			_, err := pgx.ForEachRow(rows, []any{&created, &id, &header}, func() error {
				ids, headers = append(ids, string(id)), append(headers, header)
				return nil
			})
			return err
		})
		if err := t.send(); err != nil {
			return err
		}
		for i, header := range headers {
			if !visit(ids[i], header) {
				return nil
			}
		}
		if len(headers) < size {
			return nil
		}
	}
}

func (t *tx) Save(w store.Write) error {
	// With texts of 256 KiB, this keeps a statement well within PostgreSQL's 1 GB.
	const recordsPerStatement = 256
	id := []byte(w.ID)
	t.wrote = true
	sql := saveHeadSQL
	if w.ID == t.locked && w.ID != "" {
		sql = changeHeadSQL
	}
	t.queue(sql, id, notNull(w.Header), notNull(w.Graph))
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(w.Records)), recordsPerStatement) {
		values := make([][]byte, len(keys))
		for i, key := range keys {
			values[i] = notNull(w.Records[key])
			t.allow(1, len(values[i]))
		}
		t.queue(saveRecordsSQL, id, asBytes(keys), values)
	}
	if w.Tags != nil {
		t.queue(untagSQL, id)
		t.queue(tagSQL, w.Tags, w.Created.UnixMicro(), id)
	}
	return t.failure
}

func (t *tx) Delete(id string) error {
	if _, err := t.Head(id); err != nil {
		return err
	}
	t.wrote, t.locked = true, ""
	t.allowance += time.Minute // the number of its records is not known
	t.queue(`DELETE FROM planstep_plans WHERE id = $1`, []byte(id))
	t.queue(`DELETE FROM planstep_records WHERE plan = $1`, []byte(id))
	t.queue(untagSQL, []byte(id))
	return nil
}

func asBytes(keys []string) [][]byte {
	out := make([][]byte, len(keys))
	for i, key := range keys {
		out[i] = notNull([]byte(key))
	}
	return out
}

// notNull keeps the driver from sending an empty value as NULL.
func notNull(value []byte) []byte {
	if value == nil {
		return []byte{}
	}
	return value
}

// Package store is what the engine needs of a database: transactions over
// opaque records, grouped by plan, and tags by which plans are listed. It knows
// no rule of planning.
package store

import (
	"context"
	"errors"
	"strings"
	"time"
)

// Format is the number of the format that this build writes. Package upgrade reads the earlier ones.
const Format = 3

// Everything in a store has one of these tags. A shared record belongs to a workspace, and is stored as a plan is.
const (
	TagPlans  = "all"
	TagShared = "shared"
)

// IsShared reports whether an id is that of a shared record.
func IsShared(id string) bool { return strings.HasPrefix(id, TagShared+":") }

// ErrNotFound says that no plan has an id.
var ErrNotFound = errors.New("no such plan")

// Store is a database of plans. Any number of goroutines and processes may use
// one. Its errors are sentences that name the cause, and it never waits without
// a deadline. An error from fn is returned as it is, and undoes the transaction.
type Store interface {
	// View reads from one consistent state.
	View(ctx context.Context, fn func(Tx) error) error
	// Update returns nil only once all that fn wrote is on disk.
	Update(ctx context.Context, fn func(Tx) error) error
	// Upgrade takes the store to Format, all or nothing, and reports whether it was older.
	// A file also does so at its first write. A database is refused until then.
	Upgrade(ctx context.Context) (bool, error)
	// Erase follows the deletion of a plan, and removes what the store can of its text from the disk.
	// It returns a sentence for each place that it knows to have the text still.
	Erase(ctx context.Context, id string) (remains []string, err error)
	// String names the store for people, without any password.
	String() string
	Close() error
}

// Touch takes a store for writing, and writes nothing. It makes a store that
// does not exist, and finds out one that cannot be written.
func Touch(ctx context.Context, s Store) error {
	return s.Update(ctx, func(Tx) error { return nil })
}

// IDs lists every plan and shared record.
func IDs(tx Tx) (ids []string, err error) {
	add := func(id string, _ []byte) bool {
		ids = append(ids, id)
		return true
	}
	if err = tx.Scan(TagPlans, add); err == nil {
		err = tx.Scan(TagShared, add)
	}
	return ids, err
}

// Tx is a transaction. The bytes that it returns belong to the caller. What
// it writes may not be visible to its own later reads.
type Tx interface {
	// Now is the store's clock, which every process that shares it agrees on.
	Now() (time.Time, error)
	// Lock makes updates that give the same name run one after another.
	Lock(name string) error
	// Head reads a plan's head, or returns ErrNotFound. In an update it
	// also keeps other updates from that plan until the transaction ends.
	Head(id string) (Head, error)
	// Records returns those of a plan's records that exist, by key. Keys may hold any bytes.
	Records(id string, keys ...string) (map[string][]byte, error)
	// Whole returns the write that would make a plan again, with its tags and
	// all its records, or ErrNotFound. It locks as Head does.
	Whole(id string) (Write, error)
	// Scan visits the headers of the plans with a tag, newest first, until
	// visit returns false. Visit may use the transaction to read.
	Scan(tag string, visit func(id string, header []byte) bool) error
	Save(Write) error
	// Delete removes a plan with its records and tags.
	Delete(id string) error
}

// Head is the part of a plan that every operation reads and writes.
type Head struct {
	Header, Graph []byte
}

// Write creates or changes a plan.
type Write struct {
	ID string
	// Created orders scans, and is the same in every write of a plan.
	Created time.Time
	Head
	// Tags are short and printable. They replace the plan's tags, unless nil.
	Tags []string
	// Records are added or replaced; the plan's other records stay.
	Records map[string][]byte
}

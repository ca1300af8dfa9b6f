// Package storetest is the suite that every store.Store must pass.
package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
)

// Opener opens one more handle on the same database, as another process would.
type Opener func() store.Store

// Run runs each test on an empty database that create makes.
func Run(t *testing.T, create func(*testing.T) Opener) {
	for name, test := range map[string]func(subject){
		"an empty store has nothing":           emptyStore,
		"any bytes come back as they went in":  awkwardBytes,
		"a write keeps the other records":      partialWrites,
		"a plan may have thousands of records": manyRecords,
		"an error or a panic undoes an update": undoing,
		"scans go from the newest":             scanning,
		"tags are replaced unless nil":         retagging,
		"a deleted plan leaves nothing":        deleting,
		"updates of one plan take turns":       updatesTakeTurns,
		"a lock admits one creator":            lockAdmitsOne,
		"a view sees one state":                viewsAreConsistent,
		"the clock is read after the wait":     clockFollowsLock,
		"plans keep awkward text":              awkwardPlan,
		"a head and its records agree":         headsAgreeWithRecords,
		"a plan is read whole":                 readingWhole,
		"a new store needs no upgrade":         upgrading,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := subject{T: t, open: create(t)}
			test(s.another())
		})
	}
}

type subject struct {
	*testing.T
	store.Store
	open Opener
}

func (s subject) another() subject {
	s.Store = s.open()
	s.Cleanup(func() { assert.NoError(s, s.Close()) })
	return s
}

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// write makes a plan whose header is its id.
func write(id string, tags ...string) store.Write {
	return store.Write{ID: id, Created: epoch, Tags: tags, Head: store.Head{Header: []byte(id), Graph: []byte("0")}}
}

func (s subject) update(fn func(store.Tx) error) error { return s.Update(s.Context(), fn) }

func (s subject) save(writes ...store.Write) {
	s.Helper()
	require.NoError(s, s.update(func(tx store.Tx) (err error) {
		for _, w := range writes {
			err = errors.Join(err, tx.Save(w))
		}
		return err
	}))
}

func (s subject) head(id string) (head store.Head, err error) {
	err = s.View(s.Context(), func(tx store.Tx) error {
		head, err = tx.Head(id)
		return err
	})
	return head, err
}

func (s subject) records(id string, keys ...string) (records map[string][]byte) {
	s.Helper()
	require.NoError(s, s.View(s.Context(), func(tx store.Tx) (err error) {
		records, err = tx.Records(id, keys...)
		return err
	}))
	return records
}

func (s subject) tagged(tag string) (headers []string) {
	s.Helper()
	require.NoError(s, s.View(s.Context(), func(tx store.Tx) error {
		return tx.Scan(tag, func(_ string, header []byte) bool {
			headers = append(headers, string(header))
			return true
		})
	}))
	return headers
}

func emptyStore(s subject) {
	for range 2 { // before and after the first write, which may be what creates it
		for _, id := range append(awkwardTexts(), "") {
			_, err := s.head(id)
			assert.ErrorIs(s, err, store.ErrNotFound)
			assert.Empty(s, s.records(id, "a"))
			assert.ErrorIs(s, s.update(func(tx store.Tx) error { return tx.Delete(id) }), store.ErrNotFound)
		}
		assert.Empty(s, s.tagged("none"))
		s.save(write("other", "some"))
	}
}

func awkwardTexts() []string {
	return []string{"\x00", "a\x00b", "a", "A", "a ", "\u00e9", "e\u0301", "'; DROP TABLE x; --", `\x41\\`, `{"a",NULL}`, "NULL", "%_", "🧭\u202e\r\n", "\uffff", "\xff\xfe"}
}

func awkwardBytes(s subject) {
	large := bytes.Repeat([]byte("\x00\xff long "), 150_000)
	records := map[string][]byte{"": []byte("no key"), "empty": {}, "large": large}
	keys := []string{"", "empty", "large", "missing"}
	for _, text := range awkwardTexts() {
		records[text], keys = []byte(text), append(keys, text)
	}
	w := store.Write{ID: "p", Created: epoch, Head: store.Head{Header: []byte("\x00\xff"), Graph: large}, Records: records}
	s.save(w)
	other := s.another()
	head, err := other.head("p")
	require.NoError(s, err)
	assert.True(s, assert.ObjectsAreEqual(w.Head, head))
	assert.True(s, assert.ObjectsAreEqual(records, other.records("p", keys...)))
}

func partialWrites(s subject) {
	first, second, neighbour := write("p"), write("p"), write("pa")
	first.Records = map[string][]byte{"kept": []byte("1"), "grows": []byte("1"), "shrinks": make([]byte, 50_000)}
	second.Records = map[string][]byte{"added": []byte("2"), "grows": make([]byte, 50_000), "shrinks": []byte("2")}
	neighbour.Records = map[string][]byte{"kept": []byte("3"), "theirs": []byte("3")}
	s.save(first, neighbour)
	s.save(second)
	second.Records["kept"] = []byte("1")
	assert.Equal(s, second.Records, s.records("p", "kept", "kept", "grows", "shrinks", "added", "theirs"))
	assert.Empty(s, s.records("p"))
}

func manyRecords(s subject) {
	w := write("p")
	w.Records = map[string][]byte{}
	var keys []string
	for i := range 5000 {
		keys = append(keys, strconv.Itoa(i))
		w.Records[keys[i]] = []byte("value " + keys[i])
	}
	s.save(w)
	assert.Equal(s, w.Records, s.records("p", keys...))
}

func undoing(s subject) {
	s.save(write("old", "t"))
	change := func(tx store.Tx) {
		require.NoError(s, tx.Save(write("new", "t")))
		require.NoError(s, tx.Delete("old"))
		_, err := tx.Records("new", "a") // a store that delays writes must send them now
		require.NoError(s, err)
	}
	refused := errors.New("refused")
	assert.Same(s, refused, s.update(func(tx store.Tx) error { change(tx); return refused }))
	assert.Panics(s, func() { _ = s.update(func(tx store.Tx) error { change(tx); panic("bug") }) })
	assert.Equal(s, []string{"old"}, s.tagged("t"))
	assert.NoError(s, s.update(func(tx store.Tx) error { change(tx); return nil }), "a lock was left behind")
	assert.Equal(s, []string{"new"}, s.tagged("t"))
}

func scanning(s subject) {
	var ordered, tied []string
	var writes []store.Write
	for i := range 150 {
		age := i * 7 % 150
		w := write(fmt.Sprintf("p%03d", age), "ordered")
		w.Created = epoch.Add(-time.Duration(age) * time.Millisecond)
		writes = append(writes, w, write(fmt.Sprint("q", i), "ordered-not"))
		ordered, tied = append(ordered, w.ID), append(tied, fmt.Sprint("q", i))
	}
	s.save(writes...)
	slices.Sort(ordered)
	assert.Equal(s, ordered, s.tagged("ordered"))
	assert.ElementsMatch(s, tied, s.tagged("ordered-not"))

	var visited []string
	require.NoError(s, s.View(s.Context(), func(tx store.Tx) error {
		return tx.Scan("ordered", func(_ string, header []byte) bool {
			head, err := tx.Head(string(header))
			require.NoError(s, err)
			visited = append(visited, string(head.Header))
			return len(visited) < 20
		})
	}))
	assert.Equal(s, ordered[:20], visited)
}

func retagging(s subject) {
	s.save(write("p", "a", "b"))
	s.save(write("p"))
	assert.Len(s, s.tagged("a"), 1)
	s.save(write("p", "b", "c"))
	assert.Empty(s, s.tagged("a"))
	assert.Len(s, s.tagged("b"), 1)
	assert.Len(s, s.tagged("c"), 1)
}

func deleting(s subject) {
	w := write("p", "t")
	w.Records = map[string][]byte{"a": []byte("1")}
	s.save(w, write("q", "t"))
	require.NoError(s, s.update(func(tx store.Tx) error { return tx.Delete("p") }))
	_, err := s.head("p")
	assert.ErrorIs(s, err, store.ErrNotFound)
	s.save(write("p"))
	assert.Empty(s, s.records("p", "a"))
	assert.Equal(s, []string{"q"}, s.tagged("t"))
}

func headsAgreeWithRecords(s subject) {
	first := write("p")
	first.Records = map[string][]byte{"copy": first.Graph}
	s.save(first)
	s.together(func(s subject, _ int) {
		assert.NoError(s, s.update(func(tx store.Tx) error {
			head, err := tx.Head("p")
			assert.NoError(s, err)
			records, err := tx.Records("p", "copy", "absent")
			assert.Equal(s, map[string][]byte{"copy": head.Graph}, records)
			head.Graph = append(head.Graph, '+')
			return errors.Join(err, tx.Save(store.Write{ID: "p", Head: head, Records: map[string][]byte{"copy": head.Graph}}))
		}))
	})
	assert.ErrorIs(s, s.update(func(tx store.Tx) error {
		_, err := tx.Head("absent")
		return err
	}), store.ErrNotFound)
}

// increment keeps a count in a plan's graph, and again in a record.
func increment(tx store.Tx) error {
	head, err := tx.Head("p")
	if err != nil {
		return err
	}
	count, err := strconv.Atoi(string(head.Graph))
	w := write("p")
	w.Graph = []byte(strconv.Itoa(count + 1))
	w.Records = map[string][]byte{"count": w.Graph}
	return errors.Join(err, tx.Save(w))
}

// together runs fn on four handles at once, twice on each.
func (s subject) together(fn func(s subject, worker int)) {
	var workers sync.WaitGroup
	for i := range 4 {
		handle := s.another()
		workers.Go(func() { fn(handle, 2*i) })
		workers.Go(func() { fn(handle, 2*i+1) })
	}
	workers.Wait()
}

func updatesTakeTurns(s subject) {
	s.save(write("p"))
	s.together(func(s subject, _ int) {
		for range 10 {
			assert.NoError(s, s.update(increment))
		}
	})
	assert.Equal(s, "80", string(s.records("p", "count")["count"]))
}

// lockAdmitsOne starts on an empty database, so its handles also race to set that up.
func lockAdmitsOne(s subject) {
	s.together(func(s subject, worker int) {
		assert.NoError(s, s.update(func(tx store.Tx) error {
			taken := false
			err := errors.Join(tx.Lock("only"), tx.Scan("only", func(string, []byte) bool { taken = true; return false }))
			if err != nil || taken {
				return err
			}
			time.Sleep(50 * time.Millisecond) // lets the others catch up, if they can
			return tx.Save(write(fmt.Sprint("p", worker), "only"))
		}))
	})
	assert.Len(s, s.tagged("only"), 1)
}

// meanwhile starts an update on another handle, and gives it time to finish or to block.
func (s subject) meanwhile(fn func(store.Tx) error) (wait func()) {
	other, done := s.another(), make(chan struct{})
	go func() {
		defer close(done)
		assert.NoError(s, other.update(fn))
	}()
	select {
	case <-done:
	case <-time.After(500 * time.Millisecond):
	}
	return func() { <-done }
}

func viewsAreConsistent(s subject) {
	s.save(write("p"))
	require.NoError(s, s.update(increment))
	var wait func()
	require.NoError(s, s.View(s.Context(), func(tx store.Tx) error {
		head, err := tx.Head("p")
		require.NoError(s, err)
		wait = s.meanwhile(increment)
		records, err := tx.Records("p", "count")
		assert.Equal(s, head.Graph, records["count"])
		return err
	}))
	wait()
	assert.Equal(s, "2", string(s.records("p", "count")["count"]))
}

// clockFollowsLock matters because a lease starts when its plan is got, not when it was asked for.
func clockFollowsLock(s subject) {
	s.save(write("p"))
	var wait func()
	var released, got time.Time
	require.NoError(s, s.update(func(tx store.Tx) error {
		_, err := tx.Head("p")
		wait = s.meanwhile(func(tx store.Tx) (err error) {
			if _, err = tx.Head("p"); err == nil {
				got, err = tx.Now()
			}
			return err
		})
		released = time.Now().Truncate(time.Microsecond) // the tests' databases share this machine's clock
		return err
	}))
	wait()
	assert.WithinRange(s, got, released, time.Now())
}

package upgrade

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
)

// Object is a JSON object whose members stay as they were stored, so that a user's own JSON is never reworded.
type Object map[string]json.RawMessage

// Set adds or replaces a member.
func (o Object) Set(name string, value any) { o[name] = text.JSON(value) }

// Stored is what plans and shared records have in common. Its methods return no error: the first that cannot
// read something fails the whole migration.
type Stored struct {
	Header Object
	// Records are JSON, by key. A step may add, replace and delete them.
	Records map[string][]byte

	old     store.Write
	failure error
}

func readStored(old store.Write) Stored {
	s := Stored{Records: maps.Clone(old.Records), old: old}
	s.Decode(old.Header, &s.Header)
	return s
}

// Decode reads JSON into a pointer. With nil, as for a missing record or member, it leaves that alone.
func (s *Stored) Decode(stored []byte, into any) {
	if stored == nil || s.failure != nil {
		return
	}
	if err := json.Unmarshal(stored, into); err != nil {
		s.failure = fmt.Errorf("a record is damaged: %w", err)
	}
}

// Put adds or replaces a record.
func (s *Stored) Put(key string, value any) { s.Records[key] = text.JSON(value) }

// Edit changes the members of a record. One that does not exist is made, if change gives it a member.
func (s *Stored) Edit(key string, change func(Object)) {
	record := Object{}
	s.Decode(s.Records[key], &record)
	if change(record); len(record) > 0 || s.Records[key] != nil {
		s.Put(key, record)
	}
}

func (s *Stored) write() *store.Write {
	w := s.old
	w.Header, w.Records = text.JSON(s.Header), s.Records
	return &w
}

// Plan is a plan that is being migrated. Its records have these keys:
//
//	c            the charter
//	sSTEP        a step's spec
//	wSTEP        a step's work, if it has any
//	x0000000001  an event, by its number
//	kKIND:ID     a record of another kind
type Plan struct {
	Stored
	Steps []*Step
}

func readPlan(old store.Write) *Plan {
	p := &Plan{Stored: readStored(old)}
	if p.failure == nil {
		p.Steps, p.failure = decodeGraph(old.Graph)
	}
	return p
}

// Shared is a workspace's record that is being migrated. Its value is the record with the key "v".
type Shared struct {
	Stored
	Kind string
	// Drop removes it from the store.
	Drop bool
}

func readShared(old store.Write) *Shared {
	s := &Shared{Stored: readStored(old)}
	s.Decode(s.Header["kind"], &s.Kind)
	return s
}

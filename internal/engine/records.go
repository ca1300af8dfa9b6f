package engine

import (
	"encoding/json"
	"fmt"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// A plan's texts are JSON records under these keys. They are part of the store's format.
const charterKey = "c"

func specKey(stepID string) string { return "s" + stepID }
func workKey(stepID string) string { return "w" + stepID }
func eventKey(seq int) string      { return fmt.Sprintf("x%010d", seq) }

// otherKey is for the kinds of record that plan.Source does not name.
func otherKey(key string) string { return "k" + key }

// headerKey stands for the header, which the store keeps apart from the records.
const headerKey = "header"

type recordID struct{ planID, key string }

func damagedRecord(planID, key string, err error) error {
	return damaged(planID, fmt.Errorf("record %q: %w", key, err))
}

func decodeRecord(planID, key string, stored []byte, into any) error {
	if err := json.Unmarshal(stored, into); err != nil {
		return damagedRecord(planID, key, err)
	}
	return nil
}

func encodeTexts(texts plan.Texts) map[string][]byte {
	records := make(map[string][]byte, 1+len(texts.Specs)+len(texts.Works)+len(texts.Events))
	put := func(key string, value any) { records[key] = text.JSON(value) }
	if texts.Charter != nil {
		put(charterKey, texts.Charter)
	}
	for id, spec := range texts.Specs {
		put(specKey(id), spec)
	}
	for id, work := range texts.Works {
		put(workKey(id), work)
	}
	for _, event := range texts.Events {
		put(eventKey(event.Seq), event)
	}
	for key, value := range texts.Records {
		put(otherKey(key), value)
	}
	return records
}

// source is a plan.Source over a transaction.
type source struct {
	txn    *txn
	planID string
	// plan and reads guide the reading ahead.
	plan  *plan.Plan
	reads int
	// fetched has nil for a record that is known not to exist.
	fetched map[string][]byte
}

// fetch reads records together, which saves a database round trip for each.
func (s *source) fetch(keys ...string) {
	if s.txn.failure != nil {
		return
	}
	found, err := s.txn.Records(s.planID, keys...)
	s.txn.failure = err
	s.keep(keys, found)
}

func (s *source) keep(keys []string, found map[string][]byte) {
	if s.fetched == nil {
		s.fetched = make(map[string][]byte, len(keys))
	}
	for _, key := range keys {
		s.fetched[key] = found[key]
	}
}

func (s *source) read(key string, into any, required bool, likely func() []string) {
	if _, ok := s.fetched[key]; !ok {
		s.fetchWith(key, likely())
	}
	if raw := s.fetched[key]; s.txn.failure == nil && (raw != nil || required) {
		s.txn.failure = decodeRecord(s.planID, key, raw, into)
	}
}

func readRecord[T any](s *source, key string, required bool, likely func() []string) (value T) {
	s.read(key, &value, required, likely)
	return value
}

// Record gives a plan its records of other kinds.
func (s *source) Record(key string, into any) {
	s.read(otherKey(key), into, false, func() []string { return nil })
}

func (s *source) Charter() plan.Charter {
	return readRecord[plan.Charter](s, charterKey, true, func() []string { return nil })
}

func (s *source) Spec(id string) plan.Spec {
	return readRecord[plan.Spec](s, specKey(id), true, func() []string { return s.likelyAfterStep(id, specKey) })
}

func (s *source) Work(id string) plan.Work {
	return readRecord[plan.Work](s, workKey(id), false, func() []string { return s.likelyAfterStep(id, workKey) })
}

func (s *source) Event(seq int) plan.Event {
	return readRecord[plan.Event](s, eventKey(seq), true, func() []string { return s.likelyAfterEvent(seq) })
}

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

func records(texts plan.Texts) map[string][]byte {
	records := make(map[string][]byte, 1+len(texts.Specs)+len(texts.Works)+len(texts.Events))
	if texts.Charter != nil {
		records[charterKey] = text.JSON(texts.Charter)
	}
	for id, spec := range texts.Specs {
		records[specKey(id)] = text.JSON(spec)
	}
	for id, work := range texts.Works {
		records[workKey(id)] = text.JSON(work)
	}
	for _, event := range texts.Events {
		records[eventKey(event.Seq)] = text.JSON(event)
	}
	return records
}

func allKeys(p *plan.Plan) []string {
	keys := []string{charterKey}
	for _, s := range p.Steps {
		keys = append(keys, specKey(s.ID), workKey(s.ID))
	}
	for seq := 1; seq <= p.Events; seq++ {
		keys = append(keys, eventKey(seq))
	}
	return keys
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
	if s.fetched == nil {
		s.fetched = make(map[string][]byte, len(keys))
	}
	for _, key := range keys {
		s.fetched[key] = found[key]
	}
}

func readRecord[T any](s *source, key string, required bool, likely func() []string) (value T) {
	if _, ok := s.fetched[key]; !ok {
		s.fetchWith(key, likely())
	}
	raw := s.fetched[key]
	if s.txn.failure != nil || raw == nil && !required {
		return value
	}
	if err := json.Unmarshal(raw, &value); err != nil {
		s.txn.failure = damaged(s.planID, fmt.Errorf("record %q: %w", key, err))
	}
	return value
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

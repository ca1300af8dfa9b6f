package layout

import (
	"fmt"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// A plan's texts are JSON records under these keys.
const charterKey = "c"

func specKey(stepID string) string { return "s" + stepID }
func workKey(stepID string) string { return "w" + stepID }

// EventKey sorts as the numbers do.
func EventKey(seq int) string { return fmt.Sprintf("x%010d", seq) }

// otherKey is for the kinds of record that plan.Source does not name.
func otherKey(key string) string { return "k" + key }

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
		put(EventKey(event.Seq), event)
	}
	for key, value := range texts.Records {
		put(otherKey(key), value)
	}
	return records
}

// source is a plan.Source over a transaction.
type source struct {
	tx     *Tx
	planID string
	// plan and reads guide the reading ahead.
	plan  *plan.Plan
	reads int
	// fetched has nil for a record that is known not to exist. whole says that it has all that do.
	fetched map[string][]byte
	whole   bool
}

func (s *source) read(key string, into any, required bool, likely func() []string) {
	if _, fetched := s.fetched[key]; !fetched && !s.whole && s.tx.failure == nil {
		s.fetchWith(key, likely())
	}
	if stored := s.fetched[key]; s.tx.failure == nil && (stored != nil || required) {
		s.tx.failure = decode(s.planID, key, stored, into)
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
	return readRecord[plan.Event](s, EventKey(seq), true, func() []string { return s.likelyAfterEvent(seq) })
}

// Charter reads a plan's charter without its graph.
func (t *Tx) Charter(planID string) plan.Charter {
	return (&source{tx: t, planID: planID, fetched: map[string][]byte{}}).Charter()
}

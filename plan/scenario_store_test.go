package plan_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// storedPlan keeps a plan as bytes, as the engine does, so that only what the
// plan asks to have saved reaches the next command. It is a plan.Source.
type storedPlan struct {
	header, graph, charter []byte
	specs, works, records  map[string][]byte
	events                 map[int][]byte
}

func newStoredPlan() *storedPlan {
	return &storedPlan{
		specs: map[string][]byte{}, works: map[string][]byte{}, records: map[string][]byte{},
		events: map[int][]byte{},
	}
}

func (s *storedPlan) load(t *testing.T) *plan.Plan {
	p, err := plan.Load(decode[plan.Header](s.header), s.graph, s)
	require.NoError(t, err)
	return p
}

// save fails the test if the plan has a change that it did not ask to have saved.
func (s *storedPlan) save(t *testing.T, where string, p *plan.Plan) {
	if texts, changed := p.Unsaved(); changed {
		s.header, s.graph = text.JSON(p.Header), p.Graph()
		if texts.Charter != nil {
			s.charter = text.JSON(texts.Charter)
		}
		for id, spec := range texts.Specs {
			s.specs[id] = text.JSON(spec)
		}
		for id, work := range texts.Works {
			s.works[id] = text.JSON(work)
		}
		for key, record := range texts.Records {
			s.records[key] = text.JSON(record)
		}
		for _, event := range texts.Events {
			require.NotContains(t, s.events, event.Seq, "%s: the history was rewritten", where)
			s.events[event.Seq] = text.JSON(event)
		}
	}
	again := s.load(t)
	require.Equal(t, p.Graph(), again.Graph(), "%s: a change to the graph was not saved", where)
	require.JSONEq(t, string(text.JSON(p.Document())), string(text.JSON(again.Document())),
		"%s: a change was not saved", where)
}

func (s *storedPlan) Charter() plan.Charter    { return decode[plan.Charter](s.charter) }
func (s *storedPlan) Spec(id string) plan.Spec { return decode[plan.Spec](s.specs[id]) }
func (s *storedPlan) Event(seq int) plan.Event { return decode[plan.Event](s.events[seq]) }

// Work has no record until something has come of the step.
func (s *storedPlan) Work(id string) plan.Work {
	if s.works[id] == nil {
		return plan.Work{}
	}
	return decode[plan.Work](s.works[id])
}

func (s *storedPlan) Record(key string, into any) {
	if record := s.records[key]; record != nil {
		if err := json.Unmarshal(record, into); err != nil {
			panic(err)
		}
	}
}

// decode panics on a record that was never saved, since a Source cannot return an error.
func decode[T any](record []byte) (value T) {
	if err := json.Unmarshal(record, &value); err != nil {
		panic(err)
	}
	return value
}

package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/plan"
)

// reading is all the texts of a plan at one moment, and a plan.Source that needs no transaction. A transaction
// only fetches the records that an earlier reading lacks, and they are decoded once it has ended.
// After that a reading never changes, so later ones share its parts.
type reading struct {
	header  plan.Header
	charter plan.Charter
	steps   map[string]*stepReading
	events  []plan.Event
	// lastEvent is as it was stored. It tells a history that has grown from one that a restored backup replaced.
	lastEvent []byte
	// eventBytes and stepReading.bytes are the sizes of the records.
	eventBytes int
	messages   []plan.Message
	// others are the records of other kinds that have been fetched, with nil for one that does not exist.
	others map[string][]byte
}

type stepReading struct {
	stage stage
	spec  plan.Spec
	work  plan.Work
	bytes int
}

// stage is what moves in the graph when a step's records change with no event that names it, as in a plan's denial.
type stage struct {
	status       plan.Status
	claim, epoch int
}

func stageOf(s *plan.Step) stage { return stage{s.Status, s.Claim, s.Epoch} }

// current reports whether a step that no new event names still has these records.
// Tool calls are recorded with no event: they begin under a claim, and may end after it.
func (r *stepReading) current(s *plan.Step) bool {
	return r != nil && r.stage == stageOf(s) && s.Status != plan.InProgress &&
		!slices.ContainsFunc(r.work.Trajectory, func(call plan.ToolCall) bool { return call.Ended.IsZero() })
}

// fetchReading begins a reading of a loaded plan. earlier may be nil.
func fetchReading(texts *source, earlier *reading) *reading {
	p := texts.plan
	r := &reading{header: p.Header, steps: make(map[string]*stepReading, len(p.Steps))}
	named := map[string]bool{}
	if earlier.leadsTo(texts) {
		r.events, r.eventBytes = slices.Clip(earlier.events), earlier.eventBytes
		for seq := len(r.events) + 1; seq <= p.Events; seq++ {
			named[texts.Event(seq).StepID] = true
		}
	} else {
		earlier = &reading{}
	}
	keys := []string{charterKey}
	for seq := 1; earlier.events == nil && seq <= p.Events; seq++ {
		keys = append(keys, eventKey(seq))
	}
	for _, s := range p.Steps {
		if known := earlier.steps[s.ID]; !named[s.ID] && known.current(s) {
			r.steps[s.ID] = known
		} else {
			keys = append(keys, specKey(s.ID), workKey(s.ID))
		}
	}
	texts.fetch(keys...)
	for _, s := range p.Steps {
		if spillsOver(texts.fetched[workKey(s.ID)]) {
			p.Whole(s) // only the plan knows which other records hold the step's earlier failures and attempts
		}
	}
	p.Folders()
	p.NotedRules() // fetches the record that also has the findings, and the runs at closing
	r.others = earlier.others
	if r.messages = earlier.messages; p.LastMessage != earlier.header.LastMessage {
		r.messages = p.MessagesAfter(0)
	}
	return r
}

// spillsOver tells, without decoding it, whether a step's work may go on in other records.
func spillsOver(work []byte) bool {
	has := func(part string) bool { return bytes.Contains(work, []byte(part)) }
	return has(`"failures":`) || has(`"attempt":{`) && !has(`"attempt":{"number":1,`)
}

// leadsTo reports whether a plan's history goes on from this reading's. If it may, it fetches the newer events.
func (r *reading) leadsTo(texts *source) bool {
	p := texts.plan
	if r == nil || len(r.events) == 0 || len(r.events) > p.Events || r.header.LateEdits != p.LateEdits {
		return false
	}
	var keys []string
	for seq := len(r.events); seq <= p.Events; seq++ {
		keys = append(keys, eventKey(seq))
	}
	texts.fetch(keys...)
	return bytes.Equal(texts.fetched[keys[0]], r.lastEvent)
}

// decode completes a reading from what was fetched for it.
func (r *reading) decode(texts *source) (failure error) {
	p := texts.plan
	decode := func(key string, into any, required bool) int {
		stored := texts.fetched[key]
		if stored != nil || required {
			if err := json.Unmarshal(stored, into); err != nil && failure == nil {
				failure = damagedRecord(p.ID, key, err)
			}
		}
		return len(stored)
	}
	decode(charterKey, &r.charter, true)
	for _, s := range p.Steps {
		if r.steps[s.ID] == nil {
			step := &stepReading{stage: stageOf(s)}
			step.bytes = decode(specKey(s.ID), &step.spec, true) + decode(workKey(s.ID), &step.work, false)
			r.steps[s.ID] = step
		}
	}
	for seq := len(r.events) + 1; seq <= p.Events; seq++ {
		var event plan.Event
		r.eventBytes += decode(eventKey(seq), &event, true)
		r.events = append(r.events, event)
	}
	others := make(map[string][]byte, len(r.others))
	maps.Copy(others, r.others)
	for key, stored := range texts.fetched {
		if strings.HasPrefix(key, otherKey("")) {
			others[key] = stored
		}
	}
	r.others, r.lastEvent = others, texts.fetched[eventKey(p.Events)]
	return failure
}

// view completes a reading after its transaction, and shows fn the plan as it stood then.
func (r *reading) view(texts *source, fn func(*plan.Plan)) error {
	if err := r.decode(texts); err != nil {
		return storeFault(err)
	}
	from := &readingSource{reading: r}
	p, err := plan.Load(r.header, texts.plan.Graph(), from)
	if err == nil {
		fn(p)
	}
	return storeFault(cmp.Or(err, from.failure))
}

func (r *reading) size() int {
	size := r.eventBytes
	for _, step := range r.steps {
		size += step.bytes
	}
	for _, stored := range r.others {
		size += len(stored)
	}
	return size
}

type readingSource struct {
	*reading
	failure error
}

func (s *readingSource) Charter() plan.Charter    { return s.charter }
func (s *readingSource) Spec(id string) plan.Spec { return s.steps[id].spec }
func (s *readingSource) Work(id string) plan.Work { return s.steps[id].work }
func (s *readingSource) Event(seq int) plan.Event { return s.events[seq-1] }

// Record fails for a record that was not fetched, since an empty one would pass for the truth.
func (s *readingSource) Record(key string, into any) {
	if stored, fetched := s.others[otherKey(key)]; !fetched {
		s.failure = fmt.Errorf("record %q of plan %s was asked for outside a transaction", key, s.header.ID)
	} else if stored != nil {
		if err := json.Unmarshal(stored, into); err != nil {
			s.failure = damagedRecord(s.header.ID, otherKey(key), err)
		}
	}
}

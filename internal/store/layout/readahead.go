package layout

import (
	"slices"

	"github.com/planstep/planstep/plan"
)

// Each read of a database is a round trip, so a source that must read one record
// also reads those likely to be wanted next. A wrong guess costs only time.

const (
	// An operation that has made this many reads is probably going through a list.
	readsBeforeList = 3
	mostAhead       = 64
	mostInputsAhead = 4
)

// fetchWith reads a record, and those of the likely ones that have not been read.
func (s *source) fetchWith(key string, likely []string) {
	keys := slices.DeleteFunc(append(likely, key), func(key string) bool {
		_, fetched := s.fetched[key]
		return fetched
	})
	slices.Sort(keys)
	keys = slices.Compact(keys)
	var found map[string][]byte
	found, s.tx.failure = s.tx.Records(s.planID, keys...)
	for _, key := range keys {
		s.fetched[key] = found[key]
	}
	s.reads++
}

// ahead is how many entries of a list to read at once. It starts small, since a
// page of long texts ends soon.
func (s *source) ahead() int {
	if s.reads < readsBeforeList {
		return 0
	}
	return min(s.reads*s.reads, mostAhead)
}

func (s *source) likelyAfterStep(id string, keyOf func(string) string) (keys []string) {
	at := slices.IndexFunc(s.plan.Steps, func(step *plan.Step) bool { return step.ID == id })
	if at < 0 {
		return nil
	}
	if s.reads == 0 {
		return likelyInMove(s.plan, s.plan.Steps[at])
	}
	for _, step := range s.plan.Steps[at:min(at+s.ahead(), len(s.plan.Steps))] {
		keys = append(keys, keyOf(step.ID))
	}
	return keys
}

// likelyInMove covers taking or reporting a step, with the brief of the one handed over.
func likelyInMove(p *plan.Plan, step *plan.Step) []string {
	unmet := func(id string) bool {
		needed := p.Step(id)
		return needed == nil || needed != step && needed.Status != plan.Completed
	}
	ids, briefed := []string{step.ID}, step
	for _, next := range p.Steps {
		if next != step && next.Status == plan.Pending && !slices.ContainsFunc(next.DependsOn, unmet) {
			ids, briefed = append(ids, next.ID), next
			break
		}
	}
	keys := []string{charterKey}
	for _, id := range append(ids, briefed.DependsOn[:min(len(briefed.DependsOn), mostInputsAhead)]...) {
		keys = append(keys, specKey(id), workKey(id))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (s *source) likelyAfterEvent(seq int) (keys []string) {
	for next := seq; next < seq+s.ahead(); next++ {
		keys = append(keys, EventKey(next))
	}
	return keys
}

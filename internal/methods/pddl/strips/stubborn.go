package strips

import "slices"

// stubborn prunes actions by weak stubborn sets (Valmari, 1989):
// where actions do not interfere, only one of their orders is searched.
type stubborn struct {
	*space
	deleters [][]int32
	// The facts whose adders, needers and deleters are already in the set.
	added, needed, deleted bitset
	inSet                  bitset
	open                   []int32
}

func newStubborn(s *space) *stubborn {
	return &stubborn{
		space: s, deleters: s.index(delOf), inSet: newBitset(len(s.Actions)),
		added: newBitset(s.Facts), needed: newBitset(s.Facts), deleted: newBitset(s.Facts),
	}
}

// prune keeps enough of the applicable actions to start a cheapest plan. The state is not a goal.
func (s *stubborn) prune(applicable []int32, state bitset) []int32 {
	for _, set := range []bitset{s.added, s.needed, s.deleted, s.inSet} {
		clear(set)
	}
	s.open = s.open[:0]
	s.enable(s.Goal, state)
	for i := 0; i < len(s.open); i++ {
		a := &s.Actions[s.open[i]]
		if !state.hasAll(a.Pre) {
			s.enable(a.Pre, state)
			continue
		}
		// The action must be free to move to the front of a plan, past any that are outside the set.
		for _, f := range a.Del {
			s.include(f, s.needed, s.needers)
		}
		for _, f := range a.Add {
			s.include(f, s.deleted, s.deleters)
		}
	}
	return slices.DeleteFunc(applicable, func(a int32) bool { return !s.inSet.has(a) })
}

// enable includes the adders of one of the facts that do not hold, unless that has been done.
func (s *stubborn) enable(facts []Fact, state bitset) {
	chosen := none
	for _, f := range facts {
		switch {
		case state.has(f):
		case s.added.has(f):
			return
		case chosen == none:
			chosen = f
		}
	}
	s.include(chosen, s.added, s.adders)
}

func (s *stubborn) include(f Fact, done bitset, actions [][]int32) {
	if done.has(f) {
		return
	}
	done.set(f)
	for _, a := range actions[f] {
		if !s.inSet.has(a) {
			s.inSet.set(a)
			s.open = append(s.open, a)
		}
	}
}

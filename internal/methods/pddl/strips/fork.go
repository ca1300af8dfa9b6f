package strips

import (
	"context"
	"slices"
)

// maxLeafStates bounds the states of all leaves together. A part that would pass it stays in the centre.
const maxLeafStates = 1024

// fork is a task split into a centre and leaves, as vehicles and parcels are.
// A leaf's actions change only its own facts, and no other action needs those.
//
// Its space has a fact for each state of a leaf. Its actions are the centre's,
// then the leaves', and then one to buy each leaf state at a price.
type fork struct {
	*space
	centreActions, firstPurchase int
	leaves                       []leaf
	// hops are the actions of the leaves, and leafStates the number of states that they join.
	hops       []hop
	leafStates int32
	centreGoal []Fact
}

type leaf struct {
	start int32
	goals []int32
}

// hop leads from one leaf state to another, if the centre has what it needs.
type hop struct {
	from, to, action int32
	needs            []Fact
	cost             uint64
}

// parts gives the same number to facts that some action changes together, and tells which parts others need.
func (s *space) parts() (partOf []Fact, needed bitset) {
	partOf = slices.Repeat([]Fact{none}, s.Facts)
	deleters, visited := s.index(delOf), newBitset(len(s.Actions))
	for first := range Fact(s.Facts) {
		for open := []Fact{first}; len(open) > 0; open = open[1:] {
			if partOf[open[0]] != none {
				continue
			}
			partOf[open[0]] = first
			for _, a := range slices.Concat(s.adders[open[0]], deleters[open[0]]) {
				if !visited.has(a) {
					visited.set(a)
					open = append(append(open, s.Actions[a].Add...), s.Actions[a].Del...)
				}
			}
		}
	}
	needed = newBitset(s.Facts)
	for _, a := range s.Actions {
		for _, f := range a.Pre {
			if partOf[f] != partOf[a.Add[0]] {
				needed.set(partOf[f])
			}
		}
	}
	return partOf, needed
}

// fork returns nil unless the task has two leaves or more.
func (s *space) fork(ctx context.Context) *fork {
	partOf, needed := s.parts()
	actionsOf := make([][]int32, s.Facts)
	for i, a := range s.Actions {
		actionsOf[partOf[a.Add[0]]] = append(actionsOf[partOf[a.Add[0]]], int32(i))
	}
	f, inLeaf := &fork{space: &space{}}, newBitset(s.Facts)
	for part, actions := range actionsOf {
		if actions != nil && ctx.Err() == nil && !needed.has(Fact(part)) &&
			f.addLeaf(s, actions, func(fact Fact) bool { return partOf[fact] == Fact(part) }) {
			inLeaf.set(Fact(part))
		}
	}
	if len(f.leaves) < 2 {
		return nil
	}
	ofLeaf := func(fact Fact) bool { return inLeaf.has(partOf[fact]) }
	f.Init, f.centreGoal = without(s.Init, ofLeaf), without(s.Goal, ofLeaf)
	for i, a := range s.Actions {
		if !ofLeaf(a.Add[0]) {
			f.Actions, f.origin = append(f.Actions, a), append(f.origin, i)
		}
	}
	f.addLeafActions(Fact(s.Facts))
	f.buildIndexes()
	return f
}

func without(facts []Fact, drop func(Fact) bool) []Fact {
	return slices.DeleteFunc(slices.Clone(facts), drop)
}

// addLeaf lists a part's states as if the centre gave it all that it needs, unless they are too many.
func (f *fork) addLeaf(s *space, actions []int32, own func(Fact) bool) bool {
	foreign := func(fact Fact) bool { return !own(fact) }
	states, next := newRegistry(s.Facts, 0), newBitset(s.Facts, without(s.Init, foreign)...)
	states.add(next, root)
	l, hops, goal := leaf{start: f.leafStates}, f.hops, without(s.Goal, foreign)
	for id := int32(0); id < states.count; id++ {
		if f.leafStates+states.count > maxLeafStates || len(hops) > 32*maxLeafStates {
			return false
		}
		state := states.state(id)
		if state.hasAll(goal) {
			l.goals = append(l.goals, l.start+id)
		}
		for _, i := range actions {
			a := &s.Actions[i]
			if !slices.ContainsFunc(a.Pre, func(fact Fact) bool { return own(fact) && !state.has(fact) }) {
				copy(next, state)
				a.apply(next)
				to, _ := states.add(next, root)
				hops = append(hops, hop{l.start + id, l.start + to, i, without(a.Pre, own), uint64(a.Cost)})
			}
		}
	}
	f.leaves, f.hops, f.leafStates = append(f.leaves, l), hops, f.leafStates+states.count
	return true
}

// addLeafActions numbers the leaf states as facts from first on, and then a goal for each leaf.
func (f *fork) addLeafActions(first Fact) {
	f.centreActions, f.Goal = len(f.Actions), slices.Clone(f.centreGoal)
	for _, h := range f.hops {
		f.Actions = append(f.Actions,
			Action{Pre: append([]Fact{first + h.from}, h.needs...), Add: []Fact{first + h.to}, Cost: int(h.cost)})
	}
	for i, l := range f.leaves {
		done := first + f.leafStates + Fact(i)
		f.Goal = append(f.Goal, done)
		for _, state := range l.goals {
			f.Actions = append(f.Actions, Action{Pre: []Fact{first + state}, Add: []Fact{done}})
		}
	}
	f.firstPurchase, f.Facts = len(f.Actions), int(first+f.leafStates)+len(f.leaves)
	for state := range f.leafStates {
		f.Actions = append(f.Actions, Action{Add: []Fact{first + state}})
	}
}

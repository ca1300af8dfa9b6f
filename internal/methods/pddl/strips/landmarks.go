package strips

import (
	"context"
	"slices"
)

// landmarks are facts that every plan makes true at some point. Their count
// estimates the work left on a path, given the ones that it has passed.
type landmarks []landmark

type landmark struct {
	fact Fact
	goal bool
	// enables lists the landmarks that are first reached only by actions that need this one.
	enables []int32
	// earlier holds the goals that cannot be reached without undoing this one. It may be nil.
	earlier bitset
}

func findLandmarks(ctx context.Context, s *space) landmarks {
	facts, goals := newBitset(s.Facts, s.Goal...), newBitset(s.Facts, s.Goal...)
	var passes []bitset
	if s.pairs != nil {
		passes = s.passedOnTheWay(ctx)
	}
	for _, g := range s.Goal {
		if passes != nil {
			facts.unite(passes[g])
		}
	}
	var found landmarks
	numbers := map[Fact]int32{}
	for f := range facts.members() {
		numbers[f] = int32(len(found))
		found = append(found, landmark{fact: f, goal: goals.has(f)})
	}
	if passes == nil {
		return found
	}
	for i, l := range found {
		for _, f := range s.firstNeeds(l.fact, passes) {
			if n, ok := numbers[f]; ok {
				found[n].enables = append(found[n].enables, int32(i))
			}
		}
	}
	for i, earlier := range s.orderGoals(ctx) {
		found[numbers[s.Goal[i]]].earlier = earlier
	}
	return found
}

// passedOnTheWay returns for each fact those that every relaxed plan for it
// needs (Zhu and Givan, 2003). The set is nil for a fact that is not reached.
func (s *space) passedOnTheWay(ctx context.Context) []bitset {
	passes := make([]bitset, s.Facts)
	for _, f := range s.Init {
		passes[f] = newBitset(s.Facts, f)
	}
	needed := newBitset(s.Facts)
	for changed := true; changed; {
		changed = false
		for i, a := range s.Actions {
			if i%1024 == 0 && ctx.Err() != nil {
				return nil
			}
			if slices.ContainsFunc(a.Pre, func(f Fact) bool { return passes[f] == nil }) {
				continue
			}
			clear(needed)
			for _, f := range a.Pre {
				needed.unite(passes[f])
			}
			for _, f := range a.Add {
				had := needed.has(f)
				needed.set(f)
				if passes[f] == nil {
					passes[f], changed = slices.Clone(needed), true
				} else if !passes[f].within(needed) {
					passes[f].intersect(needed)
					changed = true
				}
				if !had {
					needed.unset(f)
				}
			}
		}
	}
	if slices.ContainsFunc(s.Goal, func(g Fact) bool { return passes[g] == nil }) {
		return nil
	}
	return passes
}

// firstNeeds returns the preconditions shared by all the actions that can be the first to add a fact.
func (s *space) firstNeeds(fact Fact, passes []bitset) (shared []Fact) {
	first := true
	for _, a := range s.adders[fact] {
		pre := s.Actions[a].Pre
		switch {
		case slices.ContainsFunc(pre, func(f Fact) bool { return passes[f] == nil || passes[f].has(fact) }):
		case first:
			shared, first = slices.Clone(pre), false
		default:
			shared = slices.DeleteFunc(shared, func(f Fact) bool { return !slices.Contains(pre, f) })
		}
	}
	return shared
}

// orderGoals returns for each goal those that are better reached before it, as a tower is built from below.
func (s *space) orderGoals(ctx context.Context) []bitset {
	earlier := newMatrix(len(s.Goal), s.Facts)
	for i, late := range s.Goal {
		spares := func(a int32) bool {
			return s.pairs[late].hasAll(s.Actions[a].Pre) && !slices.Contains(s.Actions[a].Del, late)
		}
		for _, early := range s.Goal {
			if ctx.Err() == nil && !slices.ContainsFunc(s.adders[early], spares) {
				earlier[i].set(early)
			}
		}
	}
	for via, goal := range s.Goal {
		for _, set := range earlier {
			if set.has(goal) && ctx.Err() == nil {
				set.unite(earlier[via])
			}
		}
	}
	return earlier
}

// count adds the state's landmarks to passed. It returns how many are still to be reached, or reached again.
func (ls landmarks) count(state, passed bitset) (left int) {
	for i := range ls {
		if l := &ls[i]; state.has(l.fact) && l.earlier.within(state) {
			passed.set(int32(i))
		}
	}
	for i := range ls {
		switch l := &ls[i]; {
		case !passed.has(int32(i)):
			left++
		case state.has(l.fact):
		case l.goal || !passed.hasAll(l.enables):
			left++
		}
	}
	return left
}

package strips

import (
	"context"
	"slices"
)

// space is a task cut down to what can matter to its goal, and indexed for search.
type space struct {
	Task
	// origin has each action's index in the task as it was given.
	origin []int
	// pairs is nil for a large task.
	pairs           Pairs
	needers, adders [][]int32
	// watchers lists each action under the one of its preconditions that the fewest others share.
	watchers [][]int32
	// unconditional lists the actions that have no precondition.
	unconditional []int32
}

func prepare(ctx context.Context, task Task) (*space, error) {
	s := &space{Task: task}
	reached := Reachable(task)
	unreached := func(f Fact) bool { return !reached[f] }
	if slices.ContainsFunc(task.Goal, unreached) {
		return nil, ErrUnsolvable
	}
	var usable []int
	for i, a := range task.Actions {
		s.origin = append(s.origin, i)
		if !slices.ContainsFunc(a.Pre, unreached) {
			usable = append(usable, i)
		}
	}
	s.keepActions(usable)
	s.keepRelevant()
	if s.Facts <= maxPairFacts {
		analysis := newPairAnalysis(s.Task)
		analysis.narrow(ctx)
		if s.pairs = analysis.allowed; !s.pairs.allTogether(s.Init) || !s.pairs.allTogether(s.Goal) {
			return nil, ErrUnsolvable
		}
		s.keepActions(analysis.usable)
	}
	s.buildIndexes()
	return s, ctx.Err()
}

func (s *space) buildIndexes() {
	s.needers, s.adders, s.watchers = s.index(preOf), s.index(addOf), make([][]int32, s.Facts)
	for i, a := range s.Actions {
		if len(a.Pre) == 0 {
			s.unconditional = append(s.unconditional, int32(i))
			continue
		}
		rarest := slices.MinFunc(a.Pre, func(f, g Fact) int { return len(s.needers[f]) - len(s.needers[g]) })
		s.watchers[rarest] = append(s.watchers[rarest], int32(i))
	}
}

func (s *space) keepActions(indexes []int) {
	actions, origin := make([]Action, len(indexes)), make([]int, len(indexes))
	for i, a := range indexes {
		actions[i], origin[i] = s.Actions[a], s.origin[a]
	}
	s.Actions, s.origin = actions, origin
}

// keepRelevant drops the facts and actions that no goal rests on, and the facts that always hold.
func (s *space) keepRelevant() {
	adders, deleters, init := s.index(addOf), s.index(delOf), newBitset(s.Facts, s.Init...)
	relevant, useful := newBitset(s.Facts), newBitset(len(s.Actions))
	for queue := slices.Clone(s.Goal); len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		if relevant.has(f) || init.has(f) && deleters[f] == nil {
			continue
		}
		relevant.set(f)
		for _, a := range adders[f] {
			if !useful.has(a) && !slices.Contains(s.Actions[a].Pre, f) {
				useful.set(a)
				queue = append(queue, s.Actions[a].Pre...)
			}
		}
	}
	numbers := make([]Fact, s.Facts)
	s.Facts = 0
	for f := range relevant.members() {
		numbers[f] = Fact(s.Facts)
		s.Facts++
	}
	renumber := func(facts []Fact) []Fact {
		kept := make([]Fact, 0, len(facts))
		for _, f := range facts {
			if relevant.has(f) {
				kept = append(kept, numbers[f])
			}
		}
		return kept
	}
	var usable []int
	for i := range useful.members() {
		a := s.Actions[i]
		s.Actions[i] = Action{renumber(a.Pre), renumber(a.Add), renumber(a.Del), a.Cost}
		usable = append(usable, int(i))
	}
	s.keepActions(usable)
	s.Init, s.Goal = renumber(s.Init), renumber(s.Goal)
}

// applicable appends the actions that apply in a state.
func (s *space) applicable(actions []int32, state bitset) []int32 {
	actions = append(actions, s.unconditional...)
	for f := range state.members() {
		for _, a := range s.watchers[f] {
			if state.hasAll(s.Actions[a].Pre) {
				actions = append(actions, a)
			}
		}
	}
	return actions
}

// advance applies an action, and reports whether the state may still lie on a plan.
func (s *space) advance(state bitset, action int32) bool {
	a := &s.Actions[action]
	a.apply(state)
	return s.pairs == nil || !slices.ContainsFunc(a.Add, func(f Fact) bool { return !state.within(s.pairs[f]) })
}

// shorten drops each action that the plan can do without, with the later ones that needed it.
func (s *space) shorten(ctx context.Context, plan []int32) []int32 {
	before, state := newBitset(s.Facts, s.Init...), newBitset(s.Facts)
	var rest []int32
	for i := 0; i < len(plan) && ctx.Err() == nil; {
		copy(state, before)
		rest = rest[:0]
		for _, a := range plan[i+1:] {
			if state.hasAll(s.Actions[a].Pre) {
				s.Actions[a].apply(state)
				rest = append(rest, a)
			}
		}
		if state.hasAll(s.Goal) {
			plan = append(plan[:i], rest...)
		} else {
			s.Actions[plan[i]].apply(before)
			i++
		}
	}
	return plan
}

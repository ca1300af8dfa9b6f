package strips

import "math"

// maxAdditive caps additive costs, which can double with each level of a task.
const maxAdditive = 1 << 12

// relaxedPlanner is the FF heuristic: the length of a plan that ignores deletes,
// built from each fact's cheapest achiever by additive cost.
type relaxedPlanner struct {
	*space
	goals bitset
	// progress and unstarted hold, for each action, the cost of its met preconditions and the number unmet.
	progress, unstarted []actionProgress
	cost, achiever      []int32
	levels              [][]Fact
	// inPlan holds the actions of the last relaxed plan. Those that apply are the preferred ones.
	inPlan bitset
	open   []Fact
}

type actionProgress struct{ cost, unmet int32 }

func newRelaxedPlanner(s *space) *relaxedPlanner {
	r := &relaxedPlanner{
		space: s, goals: newBitset(s.Facts, s.Goal...), progress: make([]actionProgress, len(s.Actions)),
		cost: make([]int32, s.Facts), achiever: make([]int32, s.Facts), levels: make([][]Fact, 2),
		inPlan: newBitset(len(s.Actions)),
	}
	for _, a := range s.Actions {
		r.unstarted = append(r.unstarted, actionProgress{1, int32(len(a.Pre))})
	}
	return r
}

// estimate returns false for a state from which the goal cannot be reached.
func (r *relaxedPlanner) estimate(state bitset) (length int, alive bool) {
	if !r.explore(state) {
		return 0, false
	}
	clear(r.inPlan)
	r.open = append(r.open[:0], r.Goal...)
	for i := 0; i < len(r.open); i++ {
		f := r.open[i]
		if a := r.achiever[f]; r.cost[f] > 0 && !r.inPlan.has(a) {
			r.inPlan.set(a)
			r.open = append(r.open, r.Actions[a].Pre...)
			length++
		}
	}
	return length, true
}

func (r *relaxedPlanner) explore(state bitset) bool {
	progress := r.progress
	copy(progress, r.unstarted)
	for f := range r.cost {
		r.cost[f] = math.MaxInt32
	}
	for i := range r.levels {
		r.levels[i] = r.levels[i][:0]
	}
	for f := range state.members() {
		r.cost[f], r.levels[0] = 0, append(r.levels[0], f)
	}
	for _, a := range r.unconditional {
		r.fire(a, 1)
	}
	unmetGoals := len(r.Goal)
	for level := int32(0); int(level) < len(r.levels); level++ {
		for i := 0; i < len(r.levels[level]); i++ {
			f := r.levels[level][i]
			if r.cost[f] < level {
				continue
			}
			if r.goals.has(f) {
				if unmetGoals--; unmetGoals == 0 {
					return true
				}
			}
			for _, a := range r.needers[f] {
				p := &progress[a]
				p.cost += level
				if p.unmet--; p.unmet == 0 {
					r.fire(a, min(p.cost, maxAdditive))
				}
			}
		}
	}
	return unmetGoals == 0
}

func (r *relaxedPlanner) fire(action, cost int32) {
	for _, f := range r.Actions[action].Add {
		if cost < r.cost[f] {
			r.cost[f], r.achiever[f] = cost, action
			for len(r.levels) <= int(cost) {
				r.levels = append(r.levels, nil)
			}
			r.levels[cost] = append(r.levels[cost], f)
		}
	}
}

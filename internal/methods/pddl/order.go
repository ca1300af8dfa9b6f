package pddl

import (
	"math/big"
	"slices"
)

// Step is an action of a plan, with the earlier ones that it must follow.
type Step struct {
	Action Action
	// Needs and Makes list its precondition and effect, for a reader.
	Needs, Makes string
	// After holds indexes into the plan. It has none that follow from the others.
	After []int
}

// Order loosens a valid plan. One action follows another only if it needs what
// that one makes, or if either would undo what the other needs or provides.
// Every order that respects the result is a valid plan.
func (p *Problem) Order(actions []Action) []Step {
	steps := make([]Step, len(actions))
	needs := make([][]literal, len(actions), len(actions)+1)
	makers := map[string][]int{}
	for i, action := range actions {
		var makes []literal
		needs[i], makes = p.meaning(action)
		steps[i] = Step{Action: action, Needs: listed(needs[i]), Makes: listed(makes)}
		for _, l := range makes {
			makers[l.String()] = append(makers[l.String()], i)
		}
	}
	// Bit j of after[i] says that step i follows step j. The goal is one more step, at the end.
	after := make([]big.Int, len(actions)+1)
	follow := func(late, early int) { after[late].SetBit(&after[late], early, 1) }
	start := p.start()
	for user, literals := range append(needs, p.goal) {
		for _, l := range literals {
			undoers, providers := makers[l.opposite().String()], makers[l.String()]
			split, _ := slices.BinarySearch(undoers, user)
			for _, undoer := range undoers[split:] {
				if undoer != user {
					follow(undoer, user)
				}
			}
			if split == 0 && start.holds(l) {
				continue
			}
			// The provider is the first action to make the literal since it was last undone.
			first := 0
			if split > 0 {
				first, _ = slices.BinarySearch(providers, undoers[split-1])
			}
			follow(user, providers[first])
			for _, undoer := range undoers[:split] {
				follow(providers[first], undoer)
			}
		}
	}
	for i := range steps {
		var implied big.Int
		for j := i - 1; j >= 0; j-- {
			if after[i].Bit(j) == 1 && implied.Bit(j) == 0 {
				steps[i].After = append(steps[i].After, j)
				implied.Or(&implied, &after[j])
			}
		}
		after[i].Or(&after[i], &implied)
		slices.Reverse(steps[i].After)
	}
	return steps
}

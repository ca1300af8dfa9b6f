package strips

import "context"

// bytesPerItem allows for the spare room of a growing queue.
const bytesPerItem = 24

// The extra words of a state in the optimal search.
const (
	// spentWord is the cost of the cheapest known path to the state.
	spentWord = iota
	// boundWord is the highest known lower bound on the cost from the state.
	boundWord
	// expandedWord is 1 once the state has been expanded on that path.
	expandedWord
	cheapestWords
)

// cheapest is A* with LM-cut. A state is estimated only when it leaves the
// queue. Until then it has a bound from its parent, whose cuts still stand but
// for those that the action between them belongs to.
func (s *space) cheapest(ctx context.Context, memory int) ([]int32, error) {
	if f := s.fork(ctx); f != nil {
		return f.cheapest(ctx, memory)
	}
	states, cuts, pruner := newRegistry(s.Facts, cheapestWords), newCutter(s), newStubborn(s)
	child := newBitset(s.Facts, s.Init...)
	states.add(child, root)
	queue := heap{{}}
	var actions []int32
	for len(queue) > 0 {
		item := queue.pop()
		state, notes := states.state(item.id), states.extra(item.id)
		spent, bound := int64(notes[spentWord]), int64(notes[boundWord])
		switch {
		case notes[expandedWord] == 1:
			continue
		case spent+bound > item.key:
			item.key = spent + bound
			queue.push(item)
			continue
		case state.hasAll(s.Goal):
			return states.path(item.id), nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case states.bytes()+bytesPerItem*len(queue) > memory:
			return nil, ErrMemory
		}
		notes[expandedWord] = 1
		estimate, alive := cuts.estimate(ctx, state)
		if !alive {
			continue
		}
		actions = pruner.prune(s.applicable(actions[:0], state), state)
		for _, a := range actions {
			if copy(child, state); !s.advance(child, a) {
				continue
			}
			cost, by := int64(s.Actions[a].Cost), edge{item.id, a}
			id, isNew := states.add(child, by)
			notes := states.extra(id)
			childBound := max(int64(notes[boundWord]), max(bound, estimate+cuts.spare[a])-cost)
			notes[boundWord] = uint64(childBound)
			if isNew || spent+cost < int64(notes[spentWord]) {
				notes[spentWord], notes[expandedWord] = uint64(spent+cost), 0
				states.link(id, by)
				// Of equally good states, the one with the longest path is likely nearest to the goal.
				queue.push(heapItem{key: spent + cost + childBound, tie: item.tie - 1, id: id})
			}
		}
	}
	return nil, ErrUnsolvable
}

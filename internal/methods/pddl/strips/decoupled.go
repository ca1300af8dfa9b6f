package strips

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// priceless is the price of a leaf state that cannot be reached.
const priceless = math.MaxInt

// cheapest is decoupled A* (Gnad and Hoffmann, 2018). It branches only on the
// centre's actions, so it never tries the leaves' actions in each of their
// orders. A state is the centre's facts, and then the least price at which each
// leaf state could have been reached along the way.
func (f *fork) cheapest(ctx context.Context, memory int) ([]int32, error) {
	child, cuts := f.start(nil), newCutter(f.space)
	// Each state has one extra word, the cost of the centre's actions on the way to it.
	states := newRegistry(64*len(child)-1, 1)
	states.add(child, root)
	best, bestCost := int32(-1), int64(math.MaxInt64)
	var actions []int32
	for queue := (heap{{}}); len(queue) > 0 && queue[0].key < bestCost; {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if states.bytes()+bytesPerItem*len(queue) > memory {
			return nil, ErrMemory
		}
		item := queue.pop()
		state, spent := states.state(item.id), int64(states.extra(item.id)[0])
		centre, prices := f.split(state)
		if cost, solved := f.priceOfGoal(centre, prices); solved && spent+cost < bestCost {
			best, bestCost = item.id, spent+cost
		}
		for i, price := range prices {
			f.Actions[f.firstPurchase+i].Cost = int(price)
		}
		estimate, alive := cuts.estimate(ctx, centre)
		actions = f.applicable(actions[:0], centre)
		for _, a := range actions {
			if !alive || int(a) >= f.centreActions {
				continue
			}
			copy(child, state)
			f.Actions[a].apply(child)
			f.lowerPrices(child, nil)
			by, cost := edge{item.id, a}, uint64(spent)+uint64(f.Actions[a].Cost)
			if id, isNew := states.add(child, by); isNew || cost < states.extra(id)[0] {
				states.extra(id)[0] = cost
				states.link(id, by)
				queue.push(heapItem{key: max(item.key, spent+estimate+cuts.spare[a]), tie: item.tie - 1, id: id})
			}
		}
	}
	if best < 0 {
		return nil, ErrUnsolvable
	}
	return f.interleave(states.path(best)), nil
}

func (f *fork) split(state bitset) (centre bitset, prices []uint64) {
	return state[:wordsFor(f.Facts)], state[wordsFor(f.Facts):]
}

func (f *fork) start(reachedBy []*hop) bitset {
	state := append(newBitset(f.Facts, f.Init...), slices.Repeat([]uint64{priceless}, int(f.leafStates))...)
	_, prices := f.split(state)
	for _, l := range f.leaves {
		prices[l.start] = 0
	}
	f.lowerPrices(state, reachedBy)
	return state
}

// lowerPrices makes every hop that the centre allows. It notes the last hop to each state in reachedBy, if given.
func (f *fork) lowerPrices(state bitset, reachedBy []*hop) {
	centre, prices := f.split(state)
	for lowered := true; lowered; {
		lowered = false
		for i := range f.hops {
			if h := &f.hops[i]; prices[h.from]+h.cost < prices[h.to] && centre.hasAll(h.needs) {
				prices[h.to], lowered = prices[h.from]+h.cost, true
				if reachedBy != nil {
					reachedBy[h.to] = h
				}
			}
		}
	}
}

func (l leaf) cheapestGoal(prices []uint64) (state int32, reached bool) {
	if l.goals == nil {
		return 0, false
	}
	state = slices.MinFunc(l.goals, func(a, b int32) int { return cmp.Compare(prices[a], prices[b]) })
	return state, prices[state] != priceless
}

func (f *fork) priceOfGoal(centre bitset, prices []uint64) (total int64, solved bool) {
	for _, l := range f.leaves {
		goal, reached := l.cheapestGoal(prices)
		if !reached {
			return 0, false
		}
		total += int64(prices[goal])
	}
	return total, centre.hasAll(f.centreGoal)
}

// interleave puts each leaf's cheapest hops between the centre's actions, and returns the whole task's plan.
func (f *fork) interleave(path []int32) (plan []int32) {
	reachedBy := [][]*hop{make([]*hop, f.leafStates)}
	state := f.start(reachedBy[0])
	for i, a := range path {
		reachedBy = append(reachedBy, make([]*hop, f.leafStates))
		f.Actions[a].apply(state)
		f.lowerPrices(state, reachedBy[i+1])
	}
	_, prices := f.split(state)
	at := make([]int32, len(f.leaves))
	for i, l := range f.leaves {
		at[i], _ = l.cheapestGoal(prices)
	}
	for step, hops := range slices.Backward(reachedBy) {
		for i := range at {
			for h := hops[at[i]]; h != nil; h = hops[at[i]] {
				plan, at[i] = append(plan, h.action), h.from
			}
		}
		if step > 0 {
			plan = append(plan, int32(f.origin[path[step-1]]))
		}
	}
	slices.Reverse(plan)
	return plan
}

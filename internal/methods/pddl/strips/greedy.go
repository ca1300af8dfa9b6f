package strips

import (
	"context"
	"slices"
)

// The queues of the greedy search, which take turns.
const (
	byLength = iota
	byLandmarks
	byNovelty
	preferredByLength
	preferredByLandmarks
	queueCount
)

const (
	// boost is the number of extra turns that progress earns the queues of preferred actions.
	boost = 1000
	// bytesPerEdge allows for the spare room of a growing list.
	bytesPerEdge = 12
)

// greedySearch is best-first search in the manner of LAMA (Richter and
// Westphal, 2010), with one more queue for novelty. It is lazy: an edge waits
// under the estimates of the state that it leaves.
type greedySearch struct {
	*space
	states    *registry
	relaxed   *relaxedPlanner
	landmarks landmarks
	novelty   novelty

	queues [queueCount]buckets[edge]
	turns  [queueCount]int
	// leastLength and leastLandmarks are the best estimates so far.
	leastLength, leastLandmarks int
	actions                     []int32
	changed                     []Fact
}

// greedy returns some plan. It drops only dead ends, so running out of states proves that there is none.
func (s *space) greedy(ctx context.Context, memory int) ([]int32, error) {
	g := &greedySearch{space: s, relaxed: newRelaxedPlanner(s), landmarks: findLandmarks(ctx, s)}
	g.novelty = novelty{facts: s.Facts, groups: map[int]*seen{}}
	// A state's extra words are the landmarks that its path has passed, and then their count.
	g.states = newRegistry(s.Facts, wordsFor(len(g.landmarks))+1)
	g.leastLength, g.leastLandmarks = len(s.Actions), len(g.landmarks)
	state := newBitset(s.Facts, s.Init...)
	for by, more := root, true; more; by, more = g.next() {
		if by != root {
			if copy(state, g.states.state(by.from)); !s.advance(state, by.action) {
				continue
			}
		}
		id, isNew := g.states.add(state, by)
		switch {
		case !isNew:
			continue
		case state.hasAll(s.Goal):
			return g.states.path(id), nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case g.bytes() > memory:
			return nil, ErrMemory
		}
		g.expand(id, state, by)
	}
	return nil, ErrUnsolvable
}

func (g *greedySearch) next() (edge, bool) {
	// Every edge enters this queue, so the others hold only repeats once it is empty.
	if g.queues[byLength].size == 0 {
		return edge{}, false
	}
	due := byLength
	for i := range g.queues {
		if g.queues[i].size > 0 && g.turns[i] < g.turns[due] {
			due = i
		}
	}
	g.turns[due]++
	return g.queues[due].pop(), true
}

func (g *greedySearch) expand(id int32, state bitset, by edge) {
	length, alive := g.relaxed.estimate(state)
	if !alive {
		return
	}
	left, width := g.place(id, state, by)
	if length < g.leastLength || left < g.leastLandmarks {
		g.leastLength, g.leastLandmarks = min(length, g.leastLength), min(left, g.leastLandmarks)
		g.turns[preferredByLength] -= boost
		g.turns[preferredByLandmarks] -= boost
	}
	g.actions = g.applicable(g.actions[:0], state)
	for _, preferred := range []bool{true, false} {
		for _, a := range g.actions {
			if g.relaxed.inPlan.has(a) != preferred {
				continue
			}
			e := edge{id, a}
			g.queues[byLength].push(length, e)
			g.queues[byLandmarks].push(left, e)
			if width != nothingNew {
				g.queues[byNovelty].push(width*(len(g.landmarks)+1)+left, e)
			}
			if preferred {
				g.queues[preferredByLength].push(length, e)
				g.queues[preferredByLandmarks].push(left, e)
			}
		}
	}
}

// place returns the number of landmarks left at a new state, and its width among the states with as many.
func (g *greedySearch) place(id int32, state bitset, by edge) (left, width int) {
	extra := g.states.extra(id)
	if by != root {
		copy(extra, g.states.extra(by.from))
	}
	count := &extra[len(extra)-1]
	left = g.landmarks.count(state, extra[:len(extra)-1])
	if by != root && *count == uint64(left) {
		return left, g.novelty.width(left, state, g.Actions[by.action].Add)
	}
	*count = uint64(left)
	g.changed = slices.AppendSeq(g.changed[:0], state.members())
	return left, g.novelty.width(left, state, g.changed)
}

func (g *greedySearch) bytes() int {
	bytes := g.states.bytes() + g.novelty.bytes
	for i := range g.queues {
		bytes += bytesPerEdge * g.queues[i].size
	}
	return bytes
}

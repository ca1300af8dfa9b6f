package strips

import (
	"context"
	"math"
)

const (
	unreached = math.MaxInt64
	// none stands for the supporter of an action that is not reached, or that needs nothing.
	none Fact = -1
)

// cutter is the LM-cut heuristic (Helmert and Domshlak, 2009). It finds sets of
// actions of which every plan has one, and charges each set a share of their costs.
type cutter struct {
	*space
	// spare is what the last estimate left uncharged of each action's cost.
	spare []int64
	// depth is each fact's h-max value under the spare costs.
	depth []int64
	// supporter is each action's deepest precondition.
	supporter []Fact
	unmet     []int32
	queue     heap
	// goalZone holds the facts from which the goal costs nothing more.
	goalZone, inCut bitset
	zone            []Fact
	cut             []int32
}

func newCutter(s *space) *cutter {
	n := len(s.Actions)
	return &cutter{
		space: s, spare: make([]int64, n), supporter: make([]Fact, n), unmet: make([]int32, n),
		depth: make([]int64, s.Facts), goalZone: newBitset(s.Facts), inCut: newBitset(n),
	}
}

// estimate never exceeds the cost of a plan from the state. It returns false if there is none.
func (c *cutter) estimate(ctx context.Context, state bitset) (total int64, alive bool) {
	c.explore(state)
	for ctx.Err() == nil {
		goal := c.deepest(c.Goal)
		if c.depth[goal] == unreached {
			return 0, false
		}
		if c.depth[goal] == 0 {
			break
		}
		c.findCut(goal)
		share := int64(unreached)
		for _, a := range c.cut {
			share = min(share, c.spare[a])
		}
		total += share
		for _, a := range c.cut {
			c.spare[a] -= share
			c.fire(a)
		}
		c.spreadDepths()
	}
	return total, true
}

func (c *cutter) deepest(facts []Fact) Fact {
	deepest := facts[0]
	for _, f := range facts[1:] {
		if c.depth[f] > c.depth[deepest] {
			deepest = f
		}
	}
	return deepest
}

func (c *cutter) explore(state bitset) {
	for f := range c.depth {
		c.depth[f] = unreached
	}
	for i := range c.Actions {
		c.spare[i], c.unmet[i], c.supporter[i] = int64(c.Actions[i].Cost), int32(len(c.Actions[i].Pre)), none
	}
	for f := range state.members() {
		c.depth[f] = 0
		c.queue.push(heapItem{id: f})
	}
	for _, a := range c.unconditional {
		if c.spare[a] == priceless {
			c.unmet[a] = 1
		} else {
			c.fire(a)
		}
	}
	for len(c.queue) > 0 {
		if item := c.queue.pop(); item.key == c.depth[item.id] {
			for _, a := range c.needers[item.id] {
				if c.unmet[a]--; c.unmet[a] == 0 {
					c.fire(a)
				}
			}
		}
	}
}

// fire chooses a reached action's supporter, and lowers the depth of what the action adds.
func (c *cutter) fire(action int32) {
	a, depth := &c.Actions[action], c.spare[action]
	if len(a.Pre) > 0 {
		c.supporter[action] = c.deepest(a.Pre)
		depth += c.depth[c.supporter[action]]
	}
	for _, f := range a.Add {
		if depth < c.depth[f] {
			c.depth[f] = depth
			c.queue.push(heapItem{key: depth, id: f})
		}
	}
}

// spreadDepths passes on the depths that a cut lowered.
func (c *cutter) spreadDepths() {
	for len(c.queue) > 0 {
		if item := c.queue.pop(); item.key == c.depth[item.id] {
			for _, a := range c.needers[item.id] {
				if c.supporter[a] == item.id {
					c.fire(a)
				}
			}
		}
	}
}

// findCut collects the actions that enter the goal zone from outside it. The
// paper keeps only those reached without crossing the zone. The larger set is
// a landmark too, and needs no second walk of the task.
func (c *cutter) findCut(goal Fact) {
	clear(c.goalZone)
	clear(c.inCut)
	c.goalZone.set(goal)
	c.zone, c.cut = append(c.zone[:0], goal), c.cut[:0]
	for i := 0; i < len(c.zone); i++ {
		for _, a := range c.adders[c.zone[i]] {
			if f := c.supporter[a]; c.spare[a] == 0 && f != none && !c.goalZone.has(f) {
				c.goalZone.set(f)
				c.zone = append(c.zone, f)
			}
		}
	}
	for _, fact := range c.zone {
		for _, a := range c.adders[fact] {
			if f := c.supporter[a]; c.unmet[a] == 0 && !c.inCut.has(a) && (f == none || !c.goalZone.has(f)) {
				c.inCut.set(a)
				c.cut = append(c.cut, a)
			}
		}
	}
}

package strips

import (
	"context"
	"math/bits"
	"slices"
)

const (
	// maxPairFacts bounds the analyses that take a bit for each two facts.
	maxPairFacts = 8192
	// maxPairWork bounds the machine words that the passes over one task read.
	maxPairWork = 400_000_000
)

// Pairs over-estimates which two facts can hold in one state (the h² heuristic).
// Row f has the facts that can hold with f, and is empty if f cannot hold.
type Pairs []bitset

// Together reports whether two facts may hold at once. False is a proof, and true is not.
func (p Pairs) Together(a, b Fact) bool { return p == nil || p[a].has(b) }

// ReachablePairs returns the pairs of the states that Init leads to, or nil if the task is too large.
func ReachablePairs(ctx context.Context, task Task) Pairs {
	if task.Facts > maxPairFacts {
		return nil
	}
	analysis := newPairAnalysis(task)
	analysis.forward(ctx)
	return analysis.allowed
}

// pairAnalysis narrows the pairs to those of states that lie on some plan, from
// each end in turn (Alcázar and Torralba, 2015). The backward pass finds dead
// ends that relaxed plans miss, such as painting oneself into a corner.
type pairAnalysis struct {
	Task
	allowed Pairs
	// usable lists the actions that may still be part of a plan.
	usable []int
	work   int
}

func newPairAnalysis(task Task) *pairAnalysis {
	p := &pairAnalysis{Task: task, allowed: newMatrix(task.Facts, task.Facts)}
	all := newBitset(task.Facts)
	for f := range Fact(task.Facts) {
		all.set(f)
	}
	for _, row := range p.allowed {
		copy(row, all)
	}
	for i := range task.Actions {
		p.usable = append(p.usable, i)
	}
	return p
}

// narrow stops when a round drops no action, or the work is spent.
func (p *pairAnalysis) narrow(ctx context.Context) {
	for before := -1; before != len(p.usable); {
		before = len(p.usable)
		p.forward(ctx)
		p.backward(ctx)
	}
}

// move is an action seen in the direction of a pass. It leads from a state
// with all of from to one with all of to, which may have made and lacks gone.
type move struct{ from, to, made, gone []Fact }

func (p *pairAnalysis) forward(ctx context.Context) {
	p.pass(ctx, newBitset(p.Facts, p.Init...), func(a *Action) move { return move{a.Pre, a.after(), a.Add, a.Del} })
}

func (p *pairAnalysis) backward(ctx context.Context) {
	ends := newBitset(p.Facts)
	for f := range Fact(p.Facts) {
		if p.allowed[f].has(f) && p.allowed[f].hasAll(p.Goal) {
			ends.set(f)
		}
	}
	p.pass(ctx, ends, func(a *Action) move { return move{from: a.after(), to: a.Pre, made: a.Del} })
}

// pass keeps the pairs and actions that are reached from the pairs within
// start. A pass that is cut short has proved nothing, and changes nothing.
func (p *pairAnalysis) pass(ctx context.Context, start bitset, view func(*Action) move) {
	reached, singles := Pairs(newMatrix(p.Facts, p.Facts)), slices.Clone(start)
	for f := range start.members() {
		copy(reached[f], start)
		reached[f].intersect(p.allowed[f])
	}
	moves, used := make([]move, len(p.usable)), make([]bool, len(p.usable))
	for i, a := range p.usable {
		moves[i] = view(&p.Actions[a])
	}
	beside := newBitset(p.Facts)
	for grew := true; grew; {
		grew = false
		for i, m := range moves {
			if p.work += len(m.from) + 1; p.work > maxPairWork || i%1024 == 0 && ctx.Err() != nil {
				return
			}
			if !used[i] && !reached.allTogether(m.from) {
				continue
			}
			p.work += len(beside) * (len(m.from) + len(m.to) + len(m.made))
			copy(beside, singles)
			if !p.survivors(beside, m, reached) {
				continue
			}
			used[i] = true
			for _, f := range m.made {
				if beside.has(f) && reached.join(f, beside, p.allowed[f]) {
					singles.set(f)
					grew = true
				}
			}
		}
	}
	var usable []int
	for i, a := range p.usable {
		if used[i] {
			usable = append(usable, a)
		}
	}
	p.allowed, p.usable = reached, usable
}

// survivors narrows facts to those that may hold after the move, and reports whether it can be made.
func (p *pairAnalysis) survivors(facts bitset, m move, reached Pairs) bool {
	for _, f := range m.from {
		facts.intersect(reached[f])
	}
	for _, f := range m.gone {
		facts.unset(f)
	}
	for _, f := range m.made {
		facts.set(f)
	}
	for _, f := range m.to {
		facts.intersect(p.allowed[f])
	}
	return facts.hasAll(m.to)
}

func (p Pairs) allTogether(facts []Fact) bool {
	for i, f := range facts {
		if !p[f].hasAll(facts[i:]) {
			return false
		}
	}
	return true
}

// join pairs f with each of others that is allowed, and reports whether any pair is new.
func (p Pairs) join(f Fact, others, allowed bitset) (grew bool) {
	for i, word := range others {
		fresh := word & allowed[i] &^ p[f][i]
		p[f][i] |= fresh
		for ; fresh != 0; fresh &= fresh - 1 {
			p[i<<6+bits.TrailingZeros64(fresh)].set(f)
			grew = true
		}
	}
	return grew
}

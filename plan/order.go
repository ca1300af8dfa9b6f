package plan

import "slices"

// outline is who waits for whom at one moment, by position; later changes to
// the plan leave it as it is. Like every walk here it bears unknown ids and
// cycles, which a revision may hold until it is validated.
type outline struct {
	steps    []*Step
	position map[string]int
	// dependents has each step, and after all of them each step's start.
	dependents [][]int
}

func (p *Plan) outline() outline {
	o := outline{slices.Clone(p.Steps), make(map[string]int, len(p.Steps)), make([][]int, 2*len(p.Steps))}
	for i, s := range p.Steps {
		o.position[s.ID] = i
	}
	add := func(n node) {
		dependent := o.index(n)
		p.eachAwaited(n, func(awaited node) {
			// A parent goes on without a child that is skipped.
			if awaited.parent != n.Step || !awaited.skipped() || n.skipped() {
				i := o.index(awaited)
				o.dependents[i] = append(o.dependents[i], dependent)
			}
		})
	}
	for _, s := range p.Steps {
		if add(node{Step: s}); s.children != nil {
			add(node{s, true})
		}
	}
	return o
}

func (o outline) index(n node) int {
	if n.start {
		return len(o.steps) + o.position[n.ID]
	}
	return o.position[n.ID]
}

// spread marks each node that waits for one of these, directly or not, and
// returns those that it marked. It does not go on from one that is marked already.
func (o outline) spread(from []int, reached []bool) []int {
	queue := slices.Clone(from)
	for next := 0; next < len(queue); next++ {
		for _, i := range o.dependents[queue[next]] {
			if !reached[i] {
				reached[i] = true
				queue = append(queue, i)
			}
		}
	}
	return queue[len(from):]
}

// sorted returns the nodes, each before those that wait for it. It leaves out any in or behind a cycle.
func (o outline) sorted() (order []int) {
	awaited := make([]int, len(o.dependents))
	for _, dependents := range o.dependents {
		for _, i := range dependents {
			awaited[i]++
		}
	}
	for i, count := range awaited {
		if count == 0 {
			order = append(order, i)
		}
	}
	for next := 0; next < len(order); next++ {
		for _, i := range o.dependents[order[next]] {
			if awaited[i]--; awaited[i] == 0 {
				order = append(order, i)
			}
		}
	}
	return order
}

// gatesAtOnce is how many gates guardedBy follows in one pass: a bit for each.
const gatesAtOnce = 64

// guardedBy says, by position, which of some gates each step waits for, given the sorted nodes.
// A parent's approval stands before its children, and its checks after them.
func (o outline) guardedBy(gates []*Step, order []int) []uint64 {
	guarded := make([]uint64, len(o.dependents))
	for bit, gate := range gates {
		guarded[o.index(node{Step: gate})] |= 1 << bit
		guarded[o.index(node{gate, gate.has(gated)})] |= 1 << bit
	}
	for _, from := range order {
		for _, i := range o.dependents[from] {
			guarded[i] |= guarded[from]
		}
	}
	return guarded[:len(o.steps)]
}

// downstream returns the other steps behind these that are not skipped, in plan order.
func (p *Plan) downstream(from ...*Step) []*Step {
	o, positions := p.outline(), make([]int, len(from))
	for i, s := range from {
		positions[i] = o.position[s.ID]
	}
	behind := make([]bool, len(o.dependents))
	o.spread(positions, behind)
	for _, i := range positions {
		behind[i] = false
	}
	var steps []*Step
	for i, s := range p.Steps {
		if behind[i] && !s.skipped() {
			steps = append(steps, s)
		}
	}
	return steps
}

// InOrder returns the steps with prerequisites and sub-steps first, and otherwise in plan order.
func (p *Plan) InOrder() []*Step {
	ordered := make([]*Step, 0, len(p.Steps))
	seen := make(map[node]bool, len(p.Steps))
	var visit func(node)
	visit = func(n node) {
		if seen[n] {
			return
		}
		seen[n] = true
		if p.eachAwaited(n, visit); !n.start {
			ordered = append(ordered, n.Step)
		}
	}
	for _, s := range p.Steps {
		visit(node{Step: s})
	}
	return ordered
}

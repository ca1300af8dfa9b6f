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

// behind marks, by position, every step that waits for one of these nodes, directly or not.
func (o outline) behind(from ...node) []bool {
	reached := make([]bool, len(o.dependents))
	var stack []int
	for _, n := range from {
		stack = append(stack, o.index(n))
	}
	for len(stack) > 0 {
		last := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, i := range o.dependents[last] {
			if !reached[i] {
				reached[i] = true
				stack = append(stack, i)
			}
		}
	}
	return reached[:len(o.steps)]
}

// guardedBy is behind for a step's gates. A parent's approval stands before its children, and its checks after them.
func (o outline) guardedBy(gate *Step) []bool {
	guarded := o.behind(node{Step: gate}, node{gate, gate.has(gated)})
	guarded[o.position[gate.ID]] = false
	return guarded
}

// downstream returns the other steps behind these that are not skipped, in plan order.
func (p *Plan) downstream(from ...*Step) []*Step {
	o, nodes := p.outline(), make([]node, len(from))
	for i, s := range from {
		nodes[i].Step = s
	}
	behind := o.behind(nodes...)
	for _, s := range from {
		behind[o.position[s.ID]] = false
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

package plan

import "slices"

// outline is who waits for whom at one moment, by position; later changes to
// the plan leave it as it is. Like every walk here it bears unknown ids and
// cycles, which a revision may hold until it is validated.
type outline struct {
	steps      []*Step
	position   map[string]int
	dependents [][]int
}

func (p *Plan) outline() outline {
	o := outline{slices.Clone(p.Steps), make(map[string]int, len(p.Steps)), make([][]int, len(p.Steps))}
	for i, s := range p.Steps {
		o.position[s.ID] = i
	}
	for i, s := range p.Steps {
		for _, id := range s.DependsOn {
			if prerequisite, known := o.position[id]; known {
				o.dependents[prerequisite] = append(o.dependents[prerequisite], i)
			}
		}
	}
	return o
}

// behind marks, by position, every step that waits for from, directly or not.
func (o outline) behind(from *Step) []bool {
	reached := make([]bool, len(o.steps))
	for stack := []int{o.position[from.ID]}; len(stack) > 0; {
		last := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, i := range o.dependents[last] {
			if !reached[i] {
				reached[i] = true
				stack = append(stack, i)
			}
		}
	}
	return reached
}

// downstream returns the steps behind from that are not skipped, in plan order.
func (p *Plan) downstream(from *Step) []*Step {
	var steps []*Step
	for i, reached := range p.outline().behind(from) {
		if s := p.Steps[i]; reached && s != from && s.Status != Skipped {
			steps = append(steps, s)
		}
	}
	return steps
}

// InOrder returns the steps with prerequisites first, and otherwise in plan order.
func (p *Plan) InOrder() []*Step {
	ordered := make([]*Step, 0, len(p.Steps))
	seen := make(map[*Step]bool, len(p.Steps))
	var visit func(*Step)
	visit = func(s *Step) {
		if s == nil || seen[s] {
			return
		}
		seen[s] = true
		for _, id := range s.DependsOn {
			visit(p.byID[id])
		}
		ordered = append(ordered, s)
	}
	for _, s := range p.Steps {
		visit(s)
	}
	return ordered
}

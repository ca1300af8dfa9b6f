package plan

// dependents lists, by position, the steps that depend directly on each step.
// Like every walk here it bears unknown ids and cycles, which a revision may
// hold until it is validated.
func (p *Plan) dependents() [][]*Step {
	for i, s := range p.Steps {
		s.position = i
	}
	dependents := make([][]*Step, len(p.Steps))
	for _, s := range p.Steps {
		for _, id := range s.DependsOn {
			if prerequisite := p.byID[id]; prerequisite != nil {
				dependents[prerequisite.position] = append(dependents[prerequisite.position], s)
			}
		}
	}
	return dependents
}

// behind marks, by position, every step that waits for from, directly or not.
func behind(from *Step, dependents [][]*Step) []bool {
	reached := make([]bool, len(dependents))
	for stack := []*Step{from}; len(stack) > 0; {
		last := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, s := range dependents[last.position] {
			if !reached[s.position] {
				reached[s.position] = true
				stack = append(stack, s)
			}
		}
	}
	return reached
}

// downstream returns the steps behind from that are not skipped, in plan order.
func (p *Plan) downstream(from *Step) []*Step {
	var steps []*Step
	for i, reached := range behind(from, p.dependents()) {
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

package pddl

import (
	"context"
	"slices"

	"github.com/planstep/planstep/internal/methods/pddl/strips"
	"github.com/planstep/planstep/internal/sys/lists"
)

// grounding is a problem as a task for the search. The task's facts are the
// grounder's, then one that always holds and one that never does, and then the
// negations that a condition asks for, which the actions keep up to date.
type grounding struct {
	*grounder
	task          strips.Task
	always, never strips.Fact
	negations     map[strips.Fact]strips.Fact
	// negated has the fact that each negation is of.
	negated []strips.Fact
	// goals has the fact for each of the problem's goals.
	goals []strips.Fact
}

func (p *Problem) ground(ctx context.Context) (*grounding, error) {
	g := &grounding{grounder: p.newGrounder(ctx), negations: map[strips.Fact]strips.Fact{}}
	if err := g.run(); err != nil {
		return nil, err
	}
	g.always, g.never = strips.Fact(len(g.facts)), strips.Fact(len(g.facts)+1)
	actions := make([]strips.Action, len(g.instances))
	for i, in := range g.instances {
		for _, conditions := range [][]pattern{in.rule.joined, in.rule.others} {
			for _, condition := range conditions {
				actions[i].Pre = g.with(actions[i].Pre, g.factFor(condition, in.arguments))
			}
		}
		if !g.grow(0) {
			return nil, g.err
		}
	}
	for _, l := range p.goal {
		g.goals = append(g.goals, g.factFor(g.pattern(l, &schema{}), nil))
	}
	for i, in := range g.instances {
		g.addEffects(&actions[i], in)
	}
	init := []strips.Fact{g.always}
	for f := range g.initial {
		init = append(init, f)
	}
	for _, f := range g.negated {
		if f >= g.initial {
			init = append(init, g.negations[f])
		}
	}
	g.task = strips.Task{Facts: int(g.never) + 1 + len(g.negated), Init: init, Goal: set(g.goals), Actions: actions}
	return g, nil
}

func set(facts []strips.Fact) []strips.Fact {
	return lists.SortedSet(facts)
}

func (g *grounding) with(facts []strips.Fact, f strips.Fact) []strips.Fact {
	if f == g.always || slices.Contains(facts, f) {
		return facts
	}
	return append(facts, f)
}

// factFor returns the fact that holds just when the condition does.
func (g *grounding) factFor(condition pattern, arguments []int32) strips.Fact {
	holds, fixed := g.settled(condition, arguments)
	if !fixed {
		id, reached := g.find(condition, arguments)
		if reached && condition.negated {
			return g.negationOf(id)
		} else if reached {
			return id
		}
		holds = condition.negated
	}
	if holds {
		return g.always
	}
	return g.never
}

func (g *grounding) negationOf(f strips.Fact) strips.Fact {
	if _, known := g.negations[f]; !known {
		g.negated = append(g.negated, f)
		g.negations[f] = g.never + strips.Fact(len(g.negated))
	}
	return g.negations[f]
}

func (g *grounding) addEffects(a *strips.Action, in instance) {
	var added, deleted []strips.Fact
	for _, effect := range in.rule.effects {
		if id, reached := g.find(effect, in.arguments); reached && effect.negated {
			deleted = g.with(deleted, id)
		} else if reached {
			added = g.with(added, id)
		}
	}
	deleted = slices.DeleteFunc(deleted, func(f strips.Fact) bool { return slices.Contains(added, f) })
	withNegations := func(facts, of []strips.Fact) []strips.Fact {
		for _, f := range of {
			if negation, needed := g.negations[f]; needed {
				facts = append(facts, negation)
			}
		}
		return facts
	}
	a.Add, a.Del, a.Cost = withNegations(added, deleted), withNegations(deleted, added), g.costOf(in.rule.schema)
}

func (g *grounding) names(objects []int32) (names []string) {
	for _, object := range objects {
		names = append(names, g.objects.names[object])
	}
	return names
}

func (g *grounding) action(index int) Action {
	return Action{g.instances[index].rule.name, g.names(g.instances[index].arguments)}
}

// literal words a fact of the task, other than always and never.
func (g *grounding) literal(f strips.Fact) literal {
	if f > g.never {
		return g.literal(g.negated[f-g.never-1]).opposite()
	}
	return literal{predicate: g.predicateNames[g.facts[f].predicate], terms: g.names(g.facts[f].terms)}
}

package pddl

import "slices"

// join finds the instances of a rule whose newest fact is the given one. To
// find each once, the conditions before the trigger match only older facts.
type join struct {
	*grounder
	rule      *rule
	trigger   int
	newest    int32
	arguments []int32
	matched   []bool
}

func (g *grounder) newJoin(r *rule, trigger int, newest int32) *join {
	return &join{g, r, trigger, newest, slices.Repeat([]int32{unbound}, len(r.parameters)), make([]bool, len(r.joined))}
}

// match binds a condition to a fact, goes on to the others, and takes the binding back.
func (j *join) match(at int, fact int32) {
	if !j.grow(0) {
		return
	}
	var before [maxParameters]int32
	copy(before[:], j.arguments)
	if j.unify(j.rule.joined[at], j.facts[fact]) {
		j.matched[at] = true
		j.extend()
		j.matched[at] = false
	}
	copy(j.arguments, before[:])
}

func (j *join) unify(condition, fact pattern) bool {
	for i, term := range condition.terms {
		switch object, bound := fact.terms[i], value(term, j.arguments); {
		case bound == unbound && j.rule.ranges[^term].has[object]:
			j.arguments[^term] = object
		case bound != object:
			return false
		}
	}
	return true
}

// extend matches the condition that has the fewest candidates.
func (j *join) extend() {
	next := -1
	var fewest []int32
	for at, condition := range j.rule.joined {
		if j.matched[at] {
			continue
		}
		limit := j.newest
		if at > j.trigger {
			limit++
		}
		facts := j.candidates(condition)
		end, _ := slices.BinarySearch(facts, limit)
		if next < 0 || end < len(fewest) {
			next, fewest = at, facts[:end]
		}
		if end <= 1 {
			break
		}
	}
	if next < 0 {
		j.complete(0)
	}
	for _, fact := range fewest {
		j.match(next, fact)
	}
}

func (j *join) candidates(condition pattern) []int32 {
	facts, allBound := j.factsAt[place{condition.predicate, unbound, unbound}], true
	for i, term := range condition.terms {
		if object := value(term, j.arguments); object == unbound {
			allBound = false
		} else if here := j.factsAt[place{condition.predicate, int32(i), object}]; len(here) < len(facts) {
			facts = here
		}
	}
	if !allBound || len(facts) <= 1 {
		return facts
	}
	if id, reached := j.find(condition, j.arguments); reached {
		return []int32{id}
	}
	return nil
}

// complete tries every object for the parameters that no condition has bound, from this one on.
func (j *join) complete(parameter int) {
	switch {
	case !j.grow(0):
	case parameter == len(j.arguments):
		j.record()
	case j.arguments[parameter] != unbound:
		j.complete(parameter + 1)
	default:
		for _, j.arguments[parameter] = range j.rule.ranges[parameter].members {
			j.complete(parameter + 1)
		}
		j.arguments[parameter] = unbound
	}
}

func (j *join) record() {
	r := j.rule
	never := func(condition pattern) bool {
		holds, fixed := j.settled(condition, j.arguments)
		return fixed && !holds
	}
	if slices.ContainsFunc(r.others, never) || !j.grow(len(j.arguments)+len(r.precondition)+len(r.effects)) {
		return
	}
	j.instances = append(j.instances, instance{r, slices.Clone(j.arguments)})
	for _, effect := range r.effects {
		if !effect.negated {
			j.reach(effect, j.arguments)
		}
	}
}

// settled reports whether no action can change a condition, and if so whether it holds.
func (g *grounder) settled(condition pattern, arguments []int32) (holds, fixed bool) {
	switch {
	case g.predicateNames[condition.predicate] == equality:
		holds = value(condition.terms[0], arguments) == value(condition.terms[1], arguments)
	case g.changing[condition.predicate]:
		return false, false
	default:
		_, holds = g.find(condition, arguments)
	}
	return holds != condition.negated, true
}

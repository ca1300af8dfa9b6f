package pddl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// planDecoration is what planners print round an action: "3:" before it, and "[1]" after it.
var planDecoration = text.LazyRegexp(`^(\d+(\.\d+)?[:.]|\[[\d.]+\])$`)

// ReadPlan reads actions such as "(stack a b)". Its error is a *ReadError, which calls the text by the name given.
func ReadPlan(name, source string) ([]Action, error) {
	var r reader
	var actions []Action
	for _, n := range r.parse(source) {
		if planDecoration().MatchString(n.word) {
			continue
		}
		if n.head() == "" {
			r.fail(n, "expected an action such as (stack a b), not %s", n)
			continue
		}
		action := Action{Name: r.name(n.items[0], false)}
		for _, argument := range n.rest() {
			action.Arguments = append(action.Arguments, r.name(argument, false))
		}
		actions = append(actions, action)
	}
	return actions, r.err(name)
}

// Check returns a plan's cost, or an error that names the first action that fails, and why.
// It shares nothing with the search but the reader, so it also vouches for our own plans.
func (p *Problem) Check(actions []Action) (cost float64, err error) {
	now, total := p.start(), 0
	changedBy := map[string]int{}
	// why words the literals that do not hold, with the action that last made each false.
	why := func(literals []literal) string {
		unmet := slices.DeleteFunc(slices.Clone(literals), now.holds)
		words := listed(unmet)
		for _, l := range unmet[:min(3, len(unmet))] {
			if i, ok := changedBy[l.fact()]; ok {
				words += fmt.Sprintf("; action %d, %s, made %s false", i+1, actions[i], l)
			}
		}
		return words
	}
	for i, action := range actions {
		if fault := p.misfit(action); fault != "" {
			return 0, fmt.Errorf("action %d, %s, fails: %s", i+1, text.Clip(action.String(), 400), fault)
		}
		needs, makes := p.meaning(action)
		if unmet := why(needs); unmet != "" {
			return 0, fmt.Errorf("action %d, %s, fails: it lacks %s", i+1, action, unmet)
		}
		for _, l := range makes {
			if !now.holds(l) {
				now[l.fact()], changedBy[l.fact()] = !l.negated, i
			}
		}
		total += p.costOf(p.Domain.byName[action.Name])
	}
	if unmet := why(p.goal); unmet != "" {
		return 0, fmt.Errorf("the goal is not reached after %s: it lacks %s", text.Count(len(actions), "action"), unmet)
	}
	return float64(total) / costScale, nil
}

func (p *Problem) costOf(s *schema) int {
	if p.costed {
		return s.cost
	}
	return costScale
}

// misfit says why an action is not one of the problem's, if it is not.
func (p *Problem) misfit(action Action) string {
	s := p.Domain.byName[action.Name]
	if s == nil {
		return "the domain has no such action." + suggest(action.Name, p.Domain.byName)
	}
	if len(action.Arguments) != len(s.parameters) {
		return fmt.Sprintf("it takes %s, not %d", text.Count(len(s.parameters), "argument"), len(action.Arguments))
	}
	for i, object := range action.Arguments {
		switch types, parameter := p.objects.types[object], s.parameters[i]; {
		case types == nil:
			return fmt.Sprintf("the problem has no object %s.%s", text.Quote(object), suggest(object, p.objects.types))
		case !p.fits(object, parameter):
			return fmt.Sprintf("%s is of type %s, where %s must be of type %s",
				object, strings.Join(types, " and "), parameter.name, parameter.kind())
		}
	}
	return ""
}

// meaning returns what an action that fits needs, and what it brings about. A
// fact that it both deletes and adds holds afterwards.
func (p *Problem) meaning(action Action) (needs, makes []literal) {
	s := p.Domain.byName[action.Name]
	for _, l := range s.precondition {
		needs = append(needs, s.bind(l, action.Arguments))
	}
	added := state{}
	for _, l := range s.effect {
		l = s.bind(l, action.Arguments)
		makes = append(makes, l)
		added[l.fact()] = added[l.fact()] || !l.negated
	}
	return needs, slices.DeleteFunc(makes, func(l literal) bool { return l.negated && added[l.fact()] })
}

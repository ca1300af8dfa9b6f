// Package pddl is a classical planner. It reads a domain and a problem in PDDL,
// finds a plan or says why there is none, and checks plans. Package strips does the search.
package pddl

import (
	"slices"
	"strconv"
	"strings"
)

const (
	rootType = "object"
	equality = "="
	// costScale makes whole numbers of costs, which may have three decimals.
	costScale = 1000
)

// Domain is the actions of a world.
type Domain struct {
	Name string
	// Source is the text that was read.
	Source string
	// ancestors has each type's own name, and those of all the types above it.
	ancestors  map[string]map[string]bool
	constants  objects
	predicates map[string][]typed
	schemas    []*schema
	byName     map[string]*schema
	// undeclared has the objects that actions name without a declaration.
	undeclared objects
	hasCosts   bool
}

// Problem is a starting state and a goal in a domain.
type Problem struct {
	Domain *Domain
	// Source is the text that was read.
	Source     string
	objects    objects
	init, goal []literal
	// costed is true if plans are measured by their actions' costs, and not by their length.
	costed bool
}

// typed is a name with its types. A parameter takes an object of any of them, and an object is of them all.
type typed struct {
	name  string
	types []string
}

func (t typed) kind() string { return strings.Join(t.types, " or ") }

// objects keeps the order of declaration, so that the same texts give the same plan.
type objects struct {
	names []string
	types map[string][]string
}

func (o *objects) add(name string, types []string) {
	if o.types == nil {
		o.types = map[string][]string{}
	}
	if o.types[name] == nil {
		o.names = append(o.names, name)
	}
	for _, t := range types {
		if !slices.Contains(o.types[name], t) {
			o.types[name] = append(o.types[name], t)
		}
	}
}

// fits reports whether an object may stand for a parameter.
func (p *Problem) fits(object string, parameter typed) bool {
	return slices.ContainsFunc(p.objects.types[object], func(own string) bool {
		return slices.ContainsFunc(parameter.types, func(wanted string) bool { return p.Domain.ancestors[own][wanted] })
	})
}

// schema is an action with parameters.
type schema struct {
	name                 string
	parameters           []typed
	precondition, effect []literal
	cost                 int
}

// position returns the index of a parameter, or -1 for an object's name.
func (s *schema) position(term string) int {
	return slices.IndexFunc(s.parameters, func(p typed) bool { return p.name == term })
}

// bind puts arguments in the place of the parameters.
func (s *schema) bind(l literal, arguments []string) literal {
	l.terms = slices.Clone(l.terms)
	for i, term := range l.terms {
		if at := s.position(term); at >= 0 {
			l.terms[i] = arguments[at]
		}
	}
	return l
}

// literal says that a fact holds, or that it does not.
type literal struct {
	negated   bool
	predicate string
	terms     []string
}

func (l literal) fact() string { return Action{l.predicate, l.terms}.String() }

func (l literal) String() string {
	if l.negated {
		return "(not " + l.fact() + ")"
	}
	return l.fact()
}

func (l literal) opposite() literal {
	l.negated = !l.negated
	return l
}

// Action is one step of a plan.
type Action struct {
	Name      string
	Arguments []string
}

func (a Action) String() string {
	return "(" + strings.Join(append([]string{a.Name}, a.Arguments...), " ") + ")"
}

// state is the set of the facts that hold.
type state map[string]bool

func (p *Problem) start() state {
	s := state{}
	for _, l := range p.init {
		s[l.fact()] = true
	}
	return s
}

func (s state) holds(l literal) bool {
	if l.predicate == equality {
		return (l.terms[0] == l.terms[1]) != l.negated
	}
	return s[l.fact()] != l.negated
}

// listed joins literals for a sentence, and counts those past the first few.
func listed(literals []literal) string {
	const shown = 12
	var words []string
	for _, l := range literals[:min(shown, len(literals))] {
		words = append(words, l.String())
	}
	if len(literals) > shown {
		words = append(words, strconv.Itoa(len(literals)-shown)+" more")
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

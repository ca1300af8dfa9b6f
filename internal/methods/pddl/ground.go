package pddl

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
)

// The limits on grounding. Each bounds memory; the context bounds time.
const (
	maxGroundActions = 500_000
	maxGroundFacts   = 500_000
	// maxGroundTerms bounds the arguments, conditions and effects of all ground actions and facts.
	maxGroundTerms = 10_000_000
)

const unbound = -1

// pattern is a literal in numbers. A term is an object, or below zero the complement of a parameter's index.
type pattern struct {
	negated   bool
	predicate int32
	terms     []int32
}

// rule is a schema in numbers.
type rule struct {
	*schema
	// joined are the conditions that facts are matched against, and others the negations and equalities.
	joined, others, effects []pattern
	// ranges has the objects that fit each parameter.
	ranges []*objectRange
}

type objectRange struct {
	members []int32
	has     []bool
}

// instance is a rule with an object for each parameter.
type instance struct {
	rule      *rule
	arguments []int32
}

// place is an object at a position of a predicate. With both unbound it stands for the whole predicate.
type place struct{ predicate, position, object int32 }

// grounder finds the actions that could apply if nothing were ever deleted. It
// matches each new fact against the rules, so it never lists what cannot be reached.
type grounder struct {
	*Problem
	ctx context.Context
	// err ends the work: the context is done, or a limit is passed.
	err          error
	ticks, terms int

	objectIDs, predicateIDs map[string]int32
	predicateNames          []string
	// changing has the predicates that some action adds or deletes.
	changing map[int32]bool
	ranges   map[string]*objectRange

	// facts are in the order of discovery, those of :init first.
	facts     []pattern
	initial   int32
	factIDs   map[string]int32
	factsAt   map[place][]int32
	key       []byte
	instances []instance
}

func (p *Problem) newGrounder(ctx context.Context) *grounder {
	g := &grounder{
		Problem: p, ctx: ctx, objectIDs: map[string]int32{}, predicateIDs: map[string]int32{equality: 0},
		predicateNames: []string{equality}, changing: map[int32]bool{}, ranges: map[string]*objectRange{},
		factIDs: map[string]int32{}, factsAt: map[place][]int32{},
	}
	for i, name := range p.objects.names {
		g.objectIDs[name] = int32(i)
	}
	return g
}

func (g *grounder) run() error {
	type trigger struct {
		rule *rule
		at   int
	}
	var rules []*rule
	triggers := map[int32][]trigger{}
	for _, s := range g.Domain.schemas {
		r := g.compile(s)
		rules = append(rules, r)
		for i, condition := range r.joined {
			triggers[condition.predicate] = append(triggers[condition.predicate], trigger{r, i})
		}
	}
	for _, l := range g.init {
		g.reach(g.pattern(l, &schema{}), nil)
	}
	g.initial = int32(len(g.facts))
	for _, r := range rules {
		if len(r.joined) == 0 {
			g.newJoin(r, 0, 0).complete(0)
		}
	}
	for id := int32(0); int(id) < len(g.facts) && g.err == nil; id++ {
		for _, t := range triggers[g.facts[id].predicate] {
			g.newJoin(t.rule, t.at, id).match(t.at, id)
		}
	}
	return g.err
}

func (g *grounder) compile(s *schema) *rule {
	r := &rule{schema: s}
	for _, l := range s.precondition {
		if l.negated || l.predicate == equality {
			r.others = append(r.others, g.pattern(l, s))
		} else {
			r.joined = append(r.joined, g.pattern(l, s))
		}
	}
	for _, l := range s.effect {
		r.effects = append(r.effects, g.pattern(l, s))
		g.changing[g.predicateIDs[l.predicate]] = true
	}
	for _, parameter := range s.parameters {
		r.ranges = append(r.ranges, g.rangeOf(parameter))
	}
	return r
}

func (g *grounder) rangeOf(parameter typed) *objectRange {
	found := g.ranges[parameter.kind()]
	if found == nil {
		found = &objectRange{}
		for i, name := range g.objects.names {
			if !g.grow(1) {
				break
			}
			if found.has = append(found.has, g.fits(name, parameter)); found.has[i] {
				found.members = append(found.members, int32(i))
			}
		}
		g.ranges[parameter.kind()] = found
	}
	return found
}

func (g *grounder) pattern(l literal, s *schema) pattern {
	if _, known := g.predicateIDs[l.predicate]; !known {
		g.predicateIDs[l.predicate] = int32(len(g.predicateNames))
		g.predicateNames = append(g.predicateNames, l.predicate)
	}
	p := pattern{negated: l.negated, predicate: g.predicateIDs[l.predicate]}
	for _, term := range l.terms {
		if at := s.position(term); at >= 0 {
			p.terms = append(p.terms, ^int32(at))
		} else {
			p.terms = append(p.terms, g.objectIDs[term])
		}
	}
	return p
}

func value(term int32, arguments []int32) int32 {
	if term < 0 {
		return arguments[^term]
	}
	return term
}

// find returns the number of the fact that a pattern stands for, and leaves its key in g.key.
func (g *grounder) find(p pattern, arguments []int32) (id int32, reached bool) {
	g.key = binary.AppendUvarint(g.key[:0], uint64(p.predicate))
	for _, term := range p.terms {
		g.key = binary.AppendUvarint(g.key, uint64(value(term, arguments)))
	}
	id, reached = g.factIDs[string(g.key)]
	return id, reached
}

func (g *grounder) reach(p pattern, arguments []int32) {
	if _, reached := g.find(p, arguments); reached || !g.grow(4*len(p.terms)) {
		return
	}
	id, fact := int32(len(g.facts)), pattern{predicate: p.predicate, terms: slices.Clone(p.terms)}
	index := func(at place) { g.factsAt[at] = append(g.factsAt[at], id) }
	index(place{p.predicate, unbound, unbound})
	for i, term := range p.terms {
		fact.terms[i] = value(term, arguments)
		index(place{p.predicate, int32(i), fact.terms[i]})
	}
	g.facts, g.factIDs[string(g.key)] = append(g.facts, fact), id
}

// grow accounts for a piece of work that keeps so many terms, and reports whether to go on.
func (g *grounder) grow(terms int) bool {
	g.ticks++
	switch g.terms += terms; {
	case g.err != nil:
	case len(g.instances) > maxGroundActions || len(g.facts) > maxGroundFacts || g.terms > maxGroundTerms:
		g.err = &Undecided{fmt.Sprintf("too large: grounding stopped at %d actions and %d facts; "+
			"use fewer objects, or give the actions' parameters narrower types", len(g.instances), len(g.facts))}
	case g.ticks%1024 == 0:
		g.err = g.ctx.Err()
	}
	return g.err == nil
}

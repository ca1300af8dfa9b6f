package pddl

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxCost = 1_000_000

// ReadDomain reads a domain. Its error is a *ReadError, which calls the text by the name given.
func ReadDomain(name, source string) (*Domain, error) {
	var r reader
	anything := typed{types: []string{rootType}}
	d := &Domain{Source: source, predicates: map[string][]typed{equality: {anything, anything}}}
	d.byName = map[string]*schema{}
	var all []node
	d.Name, _, all = r.definition(source, "domain")
	sections := r.sections(all, ":requirements", ":types", ":constants", ":predicates", ":functions", ":action")
	d.ancestors = r.types(sections[":types"])
	for _, section := range sections[":constants"] {
		for _, constant := range r.typedList(section.rest(), false, d) {
			d.constants.add(constant.name, constant.types)
		}
	}
	for _, section := range sections[":predicates"] {
		for _, n := range section.rest() {
			r.predicate(n, d)
		}
	}
	for _, section := range sections[":functions"] {
		for _, n := range section.rest() {
			if !isTotalCost(n) && !slices.Contains([]string{"-", "number", "-number"}, n.word) {
				r.unsupported(n, "the function "+n.String())
			}
		}
	}
	for _, section := range sections[":action"] {
		r.action(section, d)
	}
	if err := r.err(name); err != nil {
		return nil, err
	}
	return d, nil
}

// types returns the ancestors of each type. One that is named only as a parent is declared by that.
func (r *reader) types(sections []node) map[string]map[string]bool {
	var parents objects
	parents.add(rootType, []string{rootType})
	for _, section := range sections {
		for _, t := range r.typedList(section.rest(), false, nil) {
			parents.add(t.name, t.types)
			for _, parent := range t.types {
				parents.add(parent, []string{rootType})
			}
			if len(parents.names) > maxTypes {
				r.fail(section, "there are more than %d types", maxTypes)
				return nil
			}
		}
	}
	ancestors := map[string]map[string]bool{}
	for _, name := range parents.names {
		above := map[string]bool{name: true, rootType: true}
		for open := []string{name}; len(open) > 0; open = open[1:] {
			for _, parent := range parents.types[open[0]] {
				if !above[parent] {
					above[parent], open = true, append(open, parent)
				}
			}
		}
		ancestors[name] = above
	}
	return ancestors
}

func (r *reader) predicate(n node, d *Domain) {
	if n.head() == "" {
		r.fail(n, "expected a predicate such as (on ?x ?y), not %s", n)
		return
	}
	name := r.name(n.items[0], false)
	if _, taken := d.predicates[name]; taken {
		r.fail(n, "the predicate %s is declared twice", n.items[0])
	} else if name != "" {
		d.predicates[name] = r.parameters(n, n.rest(), d)
	}
}

func (r *reader) parameters(at node, nodes []node, d *Domain) []typed {
	parameters := r.typedList(nodes, true, d)
	if len(parameters) > maxParameters {
		r.fail(at, "there are more than %d parameters", maxParameters)
		return nil
	}
	return parameters
}

func (r *reader) action(n node, d *Domain) {
	if len(n.items) < 2 {
		r.fail(n, "the action has no name")
		return
	}
	s := &schema{name: r.name(n.items[1], false)}
	if d.byName[s.name] != nil {
		r.fail(n, "the action %s is declared twice", n.items[1])
	}
	d.byName[s.name], d.schemas = s, append(d.schemas, s)
	parts := r.actionParts(n.items[2:])
	s.parameters = r.parameters(n, parts[":parameters"].items, d)
	for i, p := range s.parameters {
		if p.name != "" && s.position(p.name) != i {
			r.fail(parts[":parameters"], "the parameter %s is declared twice", p.name)
		}
	}
	vet := func(term node, parameter typed) {
		switch isVariable := strings.HasPrefix(term.word, "?"); {
		case isVariable && s.position(term.word) < 0:
			r.fail(term, "%s is not a parameter of %s", term.word, n.items[1])
		case !isVariable && d.constants.types[term.word] == nil:
			d.undeclared.add(term.word, parameter.types[:1])
		}
	}
	for _, part := range conjuncts(parts[":precondition"]) {
		if l, ok := r.literal(part, d, vet); ok {
			s.precondition = append(s.precondition, l)
		}
	}
	for _, part := range conjuncts(parts[":effect"]) {
		if part.head() == "increase" && len(part.items) == 3 && part.items[1].isList() {
			s.cost, d.hasCosts = s.cost+r.cost(part), true
		} else if l, ok := r.literal(part, d, vet); ok && l.predicate == equality {
			r.fail(part, "an effect cannot change (= …)")
		} else if ok {
			s.effect = append(s.effect, l)
		}
	}
	if max(len(s.precondition), len(s.effect)) > maxLiterals {
		r.fail(n, "the action has more than %d conditions or effects", maxLiterals)
	}
}

// actionParts reads ":KEYWORD (…)" pairs. A part that is left out reads as an empty list.
func (r *reader) actionParts(nodes []node) map[string]node {
	parts := map[string]node{}
	for pair := range slices.Chunk(nodes, 2) {
		_, repeated := parts[pair[0].word]
		switch key := pair[0]; {
		case !strings.HasPrefix(key.word, ":"):
			r.fail(key, "expected :parameters, :precondition or :effect, not %s; several facts go in (and …)", key)
			return parts
		case !slices.Contains([]string{":parameters", ":precondition", ":effect"}, key.word):
			r.unsupported(key, key.String()+" in an action")
		case repeated:
			r.fail(key, "the action has %s twice", key.word)
		case len(pair) < 2 || !pair[1].isList():
			r.fail(key, "a list in parentheses must follow %s", key.word)
			return parts
		default:
			parts[key.word] = pair[1]
		}
	}
	return parts
}

// cost reads "(increase (total-cost) N)".
func (r *reader) cost(n node) int {
	function, amount := n.items[1], n.items[2]
	value, err := strconv.ParseFloat(amount.word, 64)
	scaled := math.Round(value * costScale)
	switch {
	case !isTotalCost(function):
		r.unsupported(n, "(increase …) of the function "+function.String())
	case amount.isList():
		r.unsupported(amount, "the function "+amount.String()+" as a cost")
	case err == nil && value >= 0 && value <= maxCost && math.Abs(scaled-value*costScale) < 1e-4:
		return int(scaled)
	default:
		r.fail(amount, "a cost is a number from 0 to %d with at most three decimals, not %s", maxCost, amount)
	}
	return 0
}

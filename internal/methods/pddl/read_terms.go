package pddl

import (
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file reads what domains and problems share: typed lists and conditions.

// beyondStrips names the constructs of fuller PDDL, for their refusal.
var beyondStrips = strings.Fields(`or imply exists forall when preference either oneof probabilistic
	< > <= >= + - * / assign increase decrease scale-up scale-down`)

// typedList reads "a b - t c - (either t u) d". With a domain, the types must be its own.
func (r *reader) typedList(nodes []node, variables bool, d *Domain) []typed {
	var list []typed
	untyped := 0
	for i := 0; i < len(nodes); i++ {
		n := nodes[i]
		joined, isDash := strings.CutPrefix(n.word, "-")
		switch {
		case !isDash:
			list = append(list, typed{r.name(n, variables), []string{rootType}})
			continue
		case joined != "":
			n.word = joined
		case i+1 == len(nodes):
			r.fail(n, "a type must follow the -")
			continue
		default:
			i++
			n = nodes[i]
		}
		for types := r.typeNames(n, d); untyped < len(list); untyped++ {
			list[untyped].types = types
		}
	}
	return list
}

func (r *reader) typeNames(n node, d *Domain) (names []string) {
	choices := []node{n}
	if n.head() == "either" && len(n.items) > 1 && len(n.items) <= maxParameters {
		choices = n.rest()
	}
	for _, choice := range choices {
		name := r.name(choice, false)
		if d != nil && name != "" && d.ancestors[name] == nil && !r.full() {
			r.fail(choice, "the domain declares no type %s.%s", choice, suggest(name, d.ancestors))
		}
		names = append(names, name)
	}
	return names
}

func suggest[V any](name string, known map[string]V) string {
	return text.Suggest(name, slices.Sorted(maps.Keys(known)))
}

// conjuncts flattens nested "and"s.
func conjuncts(n node) []node {
	if !n.isList() || len(n.items) > 0 && n.head() != "and" {
		return []node{n}
	}
	var parts []node
	for _, part := range n.rest() {
		parts = append(parts, conjuncts(part)...)
	}
	return parts
}

// literal reads a fact or its negation. vet judges each term, given the predicate's parameter there.
func (r *reader) literal(n node, d *Domain, vet func(term node, parameter typed)) (l literal, ok bool) {
	if n.head() == "not" {
		if len(n.items) != 2 {
			r.fail(n, "(not …) takes one fact")
			return l, false
		}
		l.negated, n = true, n.items[1]
	}
	l.predicate = n.head()
	parameters, declared := d.predicates[l.predicate]
	switch {
	case r.full():
	case l.predicate == "":
		r.fail(n, "expected a fact such as (on a b), not %s", n)
	case l.predicate == "and" || l.predicate == "not":
		r.unsupported(n, n.String()+" inside (not …)")
	case !declared && slices.Contains(beyondStrips, l.predicate):
		r.unsupported(n, n.String())
	case !declared:
		r.fail(n, "the domain declares no predicate %s.%s", n.items[0], suggest(l.predicate, d.predicates))
	case l.predicate == equality && slices.ContainsFunc(n.rest(), node.isList):
		r.unsupported(n, "the function "+n.items[slices.IndexFunc(n.items, node.isList)].String())
	case len(n.rest()) != len(parameters):
		r.fail(n, "%s takes %s, not %d", n.items[0], text.Count(len(parameters), "argument"), len(n.rest()))
	default:
		for i, term := range n.rest() {
			name := r.name(term, strings.HasPrefix(term.word, "?"))
			if name != "" && !r.full() {
				vet(term, parameters[i])
			}
			l.terms = append(l.terms, name)
		}
		return l, true
	}
	return l, false
}

func isTotalCost(n node) bool { return n.head() == "total-cost" && len(n.items) == 1 }

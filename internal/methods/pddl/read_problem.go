package pddl

import (
	"strconv"
	"strings"
)

// ReadProblem reads a problem in the domain. Its error is a *ReadError, which calls the text by the name given.
func (d *Domain) ReadProblem(name, source string) (*Problem, error) {
	var r reader
	p := &Problem{Domain: d, Source: source}
	_, whole, all := r.definition(source, "problem")
	if err := r.err(name); err != nil {
		return nil, err
	}
	sections := r.sections(all, ":domain", ":requirements", ":objects", ":init", ":goal", ":metric")
	for _, section := range sections[":domain"] {
		if len(section.items) != 2 || section.items[1].word != d.Name {
			r.fail(section, "expected (:domain %s), the name that the domain gives itself", d.Name)
		}
	}
	r.objects(sections[":objects"], p)
	vet := func(term node, parameter typed) {
		switch types := p.objects.types[term.word]; {
		case strings.HasPrefix(term.word, "?"):
			r.fail(term, "a problem names objects, not variables such as %s", term.word)
		case types == nil:
			r.fail(term, "the object %s is not declared in :objects.%s", term, suggest(term.word, p.objects.types))
		case !p.fits(term.word, parameter):
			r.fail(term, "%s is of type %s, where the predicate's %s must be of type %s",
				term, strings.Join(types, " and "), parameter.name, parameter.kind())
		}
	}
	r.init(sections[":init"], p, vet)
	switch goals := sections[":goal"]; {
	case len(goals) == 0:
		r.fail(whole, "the problem has no (:goal …)")
	case len(goals) > 1 || len(goals[0].items) != 2:
		r.fail(goals[len(goals)-1], "a problem has one :goal with one condition; several facts go in (and …)")
	default:
		for _, n := range conjuncts(goals[0].items[1]) {
			if l, ok := r.literal(n, d, vet); ok {
				p.goal = append(p.goal, l)
			}
		}
	}
	for _, metric := range sections[":metric"] {
		if len(metric.items) != 3 || metric.items[1].word != "minimize" || !isTotalCost(metric.items[2]) {
			r.unsupported(metric, "a :metric other than minimize (total-cost)")
		}
		p.costed = d.hasCosts
	}
	if err := r.err(name); err != nil {
		return nil, err
	}
	return p, nil
}

func (r *reader) objects(sections []node, p *Problem) {
	d := p.Domain
	for _, name := range d.constants.names {
		p.objects.add(name, d.constants.types[name])
	}
	for _, section := range sections {
		for _, object := range r.typedList(section.rest(), false, d) {
			p.objects.add(object.name, object.types)
		}
	}
	// An object that nobody declares has the types of the places where the actions use it.
	for _, name := range d.undeclared.names {
		if p.objects.types[name] == nil {
			p.objects.add(name, d.undeclared.types[name])
		}
	}
}

func (r *reader) init(sections []node, p *Problem, vet func(node, typed)) {
	stated := map[string]bool{}
	for _, section := range sections {
		for _, n := range conjuncts(node{items: append([]node{{word: "and"}}, section.rest()...)}) {
			if n.head() == equality && len(n.items) == 3 && isTotalCost(n.items[1]) {
				if start, err := strconv.ParseFloat(n.items[2].word, 64); err != nil || start != 0 {
					r.fail(n, "(total-cost) must start at 0")
				}
				continue
			}
			switch l, ok := r.literal(n, p.Domain, vet); {
			case !ok || stated[l.String()]:
			case l.predicate == equality:
				r.fail(n, "(= …) between objects cannot be stated in :init")
			case stated[l.opposite().String()]:
				r.fail(n, ":init says both that %s holds and that it does not", l.fact())
			default:
				// Whatever is not stated is false, so a negation adds nothing.
				if stated[l.String()] = true; !l.negated {
					p.init = append(p.init, l)
				}
			}
		}
	}
}

package pddl

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/lists"
)

// How far-fetched it is that the author left a fact out. A trace looks for the lowest sum.
const (
	// oneWay is for a fixed fact whose reverse is stated, as a road often is.
	oneWay = 1
	likely = 2
	// unusual is for a changing fact of a kind that :init never states, or has already stated of its subject.
	unusual = 3
	// doubtful is for taking a fact away, or giving an object a second kind.
	doubtful = 7
	// contrary is for a goal, or a fact that would take the place of a stated one.
	contrary   = 30
	impossible = math.MaxInt32
)

const (
	maxTraces     = 12
	maxTraceDepth = 8
	maxTraceSteps = 1_000_000
)

// lack is a set of literals that, if they held at the start, would bring another within reach.
type lack struct {
	facts   []literal
	weights []int
	weight  int
	// by is the action that would then make the literal, and needs its first condition that is out of reach.
	by    Action
	needs literal
	next  *lack
}

func (l lack) plus(other lack) lack {
	for i, fact := range other.facts {
		if !slices.ContainsFunc(l.facts, func(have literal) bool { return have.String() == fact.String() }) {
			l.facts, l.weights = append(slices.Clip(l.facts), fact), append(slices.Clip(l.weights), other.weights[i])
			l.weight += other.weights[i]
		}
	}
	return l
}

func (l lack) words(goal literal) string {
	if l.next == nil {
		return fmt.Sprintf("%s does not hold in :init, and no action that can ever apply makes it true.", goal)
	}
	var chain, changes []string
	for at := &l; at.next != nil; at = at.next {
		chain = append(chain, fmt.Sprintf("%s, which needs %s", at.by, at.needs))
	}
	var missing, surplus []literal
	for _, fact := range l.facts {
		if fact.negated {
			surplus = append(surplus, fact.opposite())
		} else {
			missing = append(missing, fact)
		}
	}
	if missing != nil {
		changes = append(changes, "lacks "+listed(missing))
	}
	if surplus != nil {
		changes = append(changes, "has "+listed(surplus)+", which nothing undoes")
	}
	return fmt.Sprintf("For %s, :init %s: the nearest way is by %s.",
		goal, strings.Join(changes, ", and "), strings.Join(chain, ", from "))
}

// tracer works back from a goal through the schemas, since the actions that matter were never grounded.
type tracer struct {
	*grounding
	ctx     context.Context
	reached []bool
	// stated has the facts of :init by predicate.
	stated map[string][]literal
	// kinds has the objects that a fixed predicate of one argument describes, as (truck t1) does.
	kinds map[string]bool
	// ruledOut has the goals, and the facts that earlier traces blamed.
	ruledOut map[string]bool
	known    map[traced]lack
	steps    int
}

type traced struct {
	literal string
	depth   int
}

func newTracer(ctx context.Context, g *grounding, reached []bool) *tracer {
	t := &tracer{
		grounding: g, ctx: ctx, reached: reached,
		stated: map[string][]literal{}, kinds: map[string]bool{}, ruledOut: map[string]bool{}, known: map[traced]lack{},
	}
	for _, l := range g.init {
		t.stated[l.predicate] = append(t.stated[l.predicate], l)
		if len(l.terms) == 1 && !t.changes(l) {
			t.kinds[l.terms[0]] = true
		}
	}
	for _, l := range g.goal {
		t.ruledOut[l.String()] = true
	}
	return t
}

func (t *tracer) changes(l literal) bool { return t.changing[t.predicateIDs[l.predicate]] }

func (t *tracer) spent() bool {
	t.steps++
	return t.steps > maxTraceSteps || t.ctx.Err() != nil
}

// trace returns the likeliest lack, and then others that do without the facts already blamed.
func (t *tracer) trace(goal literal) []lack {
	lacks := []lack{t.likeliest(goal)}
	for len(lacks) < maxTraces {
		for _, fact := range lacks[len(lacks)-1].facts {
			t.ruledOut[fact.String()] = true
		}
		clear(t.known)
		other := t.likeliest(goal)
		if other.weight >= contrary || other.weight > lacks[0].weight+likely {
			break
		}
		lacks = append(lacks, other)
	}
	slices.SortStableFunc(lacks, func(a, b lack) int { return a.weight - b.weight })
	return lacks
}

// likeliest looks deeper and deeper.
func (t *tracer) likeliest(goal literal) lack {
	best := t.explain(goal, 0)
	for depth := 1; depth <= maxTraceDepth && best.weight > likely; depth++ {
		if found := t.explain(goal, depth); found.weight < best.weight {
			best = found
		}
	}
	return best
}

func (t *tracer) withinReach(l literal) bool {
	p := t.pattern(l, &schema{})
	if holds, fixed := t.settled(p, nil); fixed {
		return holds
	}
	id, found := t.find(p, nil)
	if !l.negated {
		return found && t.reached[id]
	}
	negation, tracked := t.negations[id]
	return !found || !tracked || t.reached[negation]
}

func (t *tracer) explain(l literal, depth int) lack {
	key := traced{l.String(), depth}
	best, known := t.known[key]
	switch {
	case known || t.withinReach(l):
		return best
	case l.predicate == equality:
		return lack{weight: impossible}
	}
	weight := t.weigh(l)
	best = lack{facts: []literal{l}, weights: []int{weight}, weight: weight}
	if depth > 0 && weight > likely {
		t.eachMaker(l, func(s *schema, _ literal, arguments []string) {
			t.tryBindings(s, arguments, s.precondition, lack{}, depth-1, &best)
		})
	}
	t.known[key] = best
	return best
}

// eachMaker visits the effects that could be the literal. Parameters that it leaves open have no argument.
func (t *tracer) eachMaker(l literal, visit func(s *schema, effect literal, arguments []string)) {
	for _, s := range t.Domain.schemas {
		for _, effect := range s.effect {
			if effect.predicate == l.predicate && effect.negated == l.negated && !t.spent() {
				if arguments := make([]string, len(s.parameters)); t.unify(s, effect, l, arguments) {
					visit(s, effect, arguments)
				}
			}
		}
	}
}

func (t *tracer) unify(s *schema, open, ground literal, arguments []string) bool {
	for i, term := range open.terms {
		if at := s.position(term); at >= 0 {
			if arguments[at] == "" && t.fits(ground.terms[i], s.parameters[at]) {
				arguments[at] = ground.terms[i]
			}
			term = arguments[at]
		}
		if term != ground.terms[i] {
			return false
		}
	}
	return true
}

// tryBindings fills in an action's open arguments, and improves on best where its conditions lack less.
func (t *tracer) tryBindings(s *schema, arguments []string, conditions []literal, sum lack, depth int, best *lack) {
	var open []literal
	for _, condition := range conditions {
		bound := s.bind(condition, arguments)
		if slices.Contains(bound.terms, "") {
			open = append(open, condition)
			continue
		}
		part := t.explain(bound, depth)
		if sum = sum.plus(part); t.spent() || part.weight == impossible || sum.weight >= best.weight {
			return
		}
		if part.weight > 0 && sum.next == nil {
			sum.needs, sum.next = bound, &part
		}
	}
	at := slices.Index(arguments, "")
	if at < 0 {
		if sum.next != nil {
			sum.by = Action{s.name, slices.Clone(arguments)}
			*best = sum
		}
		return
	}
	for _, object := range t.rangeOf(s.parameters[at]).members {
		if t.spent() || best.weight <= max(likely, sum.weight) {
			break
		}
		arguments[at] = t.objects.names[object]
		t.tryBindings(s, arguments, open, sum, depth, best)
	}
	arguments[at] = ""
}

func (t *tracer) weigh(l literal) int {
	repeats := len(lists.SortedSet(l.terms)) < len(l.terms)
	switch {
	case t.ruledOut[l.String()] || repeats || t.displaces(l):
		return contrary
	case l.negated || len(l.terms) == 1 && !t.changes(l) && t.kinds[l.terms[0]]:
		return doubtful
	case t.changes(l) && t.stated[l.predicate] == nil:
		return unusual
	case len(l.terms) == 2 && !t.changes(l) &&
		t.withinReach(literal{false, l.predicate, []string{l.terms[1], l.terms[0]}}):
		return oneWay
	case len(l.terms) > 1 && t.changes(l):
		if slices.ContainsFunc(t.stated[l.predicate], func(stated literal) bool { return stated.terms[0] == l.terms[0] }) {
			return unusual
		}
	}
	return likely
}

// displaces reports whether some action makes the fact by undoing a stated one
// about the same object, as (holding a) takes the place of (ontable a).
func (t *tracer) displaces(l literal) (found bool) {
	t.eachMaker(l, func(s *schema, effect literal, arguments []string) {
		for _, undone := range s.effect {
			shares := slices.ContainsFunc(undone.terms, func(term string) bool { return slices.Contains(effect.terms, term) })
			if undone.negated && shares && !l.negated {
				found = found || slices.ContainsFunc(t.stated[undone.predicate], func(stated literal) bool {
					return !t.spent() && t.unify(s, undone, stated, slices.Clone(arguments))
				})
			}
		}
	})
	return found
}

package plan

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Rules are what the operator sets for every plan.
type Rules struct {
	// MaxSteps caps the steps that are not skipped, at the top level and under each step.
	// MaxTotalSteps caps them all together. A plan that was made with a higher cap keeps it.
	MaxSteps, MaxTotalSteps int
}

// Admit says why a plan that was just made, revised or imported may not be
// stored: it is past a limit, or its graph breaks an invariant.
func (p *Plan) Admit(rules Rules) error {
	return slices.Concat(p.pastCaps(rules), p.brokenTree(), p.brokenEdges(), p.cycles(), p.overlongHolds()).Err()
}

func (p *Plan) brokenEdges() Refusal {
	var problems Refusal
	for _, s := range p.Steps {
		for _, id := range s.DependsOn {
			switch prerequisite := p.byID[id]; {
			case len(problems) < shownProblems && p.brokenReference(s, id) != nil:
				problems = append(problems, p.brokenReference(s, id)...)
			case prerequisite == nil:
				suggestion := ""
				if len(problems) < shownProblems {
					others := slices.DeleteFunc(idsOf(p.Steps), func(other string) bool { return other == s.ID })
					suggestion = text.Suggest(id, others)
				}
				problems.Add(UnknownDependency, at(s), "It depends on %s, which is no step's id.%s", text.Quote(id), suggestion)
			case prerequisite.within(s): // the tree has this edge already
			case prerequisite.Status == Skipped && s.Status != Skipped:
				problems = append(problems, Refuse(PrerequisiteUnmet, at(s),
					"It would depend on step %s, which is skipped.", text.Quote(id)).Advise(remedy.Rewire{})...)
			case prerequisite.Status != Completed && (s.Status == InProgress || s.Status == Completed):
				problems.Add(PrerequisiteUnmet, at(s), "It is %s, but its prerequisite %s is %s.",
					s.Status, text.Quote(id), prerequisite.Status)
			}
		}
	}
	return problems
}

// cycles reports cycles in plan order, blaming no step twice.
func (p *Plan) cycles() Refusal {
	var problems Refusal
	var trail []node
	onTrail, seen, blamed := map[node]bool{}, map[node]bool{}, map[*Step]bool{}
	var visit func(node)
	visit = func(n node) {
		if onTrail[n] && !blamed[n.Step] {
			var loop []*Step
			for _, member := range trail[slices.Index(trail, n):] {
				loop, blamed[member.Step] = append(loop, member.Step), true
			}
			problems.Add(Cycle, at(n.Step), "It waits for itself: %s. %s", describeLoop(loop), explainLoop(loop))
		}
		if seen[n] {
			return
		}
		seen[n], onTrail[n], trail = true, true, append(trail, n)
		p.eachAwaited(n, visit)
		onTrail[n], trail = false, trail[:len(trail)-1]
	}
	for _, s := range p.Steps {
		visit(node{Step: s})
	}
	return problems
}

func explainLoop(loop []*Step) string {
	if slices.ContainsFunc(loop, func(s *Step) bool { return s.children != nil }) {
		return "A parent waits for its sub-steps, and they wait for its prerequisites, " +
			"so no sub-step can depend on its parent, or on a step that waits for it. Remove that dependency."
	}
	return "Remove one of these dependencies; a step without depends_on waits for the one before it."
}

func describeLoop(loop []*Step) string {
	const most = 12
	var ids []string
	for _, s := range loop[:min(len(loop), most)] {
		ids = append(ids, text.Quote(s.ID))
	}
	if len(loop) > most {
		ids = append(ids, "…")
	}
	return strings.Join(append(ids, ids[0]), " → ")
}

package plan

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
)

// Rules are what the operator sets for every plan.
type Rules struct {
	// MaxSteps caps the steps that are not skipped. A plan that was made with a higher cap keeps it.
	MaxSteps int
}

// Admit says why a plan that was just made, revised or imported may not be
// stored: it is past its cap, or its graph breaks an invariant.
func (p *Plan) Admit(rules Rules) error {
	p.Cap = max(p.Cap, rules.MaxSteps)
	var problems Refusal
	if p.Total > p.Cap {
		problems = Refuse(TooManySteps, "steps", "The plan would have %d steps, and its cap is %d.", p.Total, p.Cap).
			Advise(advice.FewerSteps{KeepsCompletedItems: p.Checklist && p.Done > 0})
	}
	return slices.Concat(problems, p.brokenEdges(), p.cycles()).Err()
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
			case prerequisite.Status == Skipped && s.Status != Skipped:
				problems = append(problems, Refuse(PrerequisiteUnmet, at(s),
					"It would depend on step %s, which is skipped.", text.Quote(id)).Advise(advice.Rewire{})...)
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
	var trail []*Step
	onTrail, seen, blamed := map[*Step]bool{}, map[*Step]bool{}, map[*Step]bool{}
	var visit func(*Step)
	visit = func(s *Step) {
		if onTrail[s] && !blamed[s] {
			loop := trail[slices.Index(trail, s):]
			for _, member := range loop {
				blamed[member] = true
			}
			problems.Add(Cycle, at(s), "It waits for itself: %s. Remove one of these dependencies; "+
				"a step without depends_on waits for the one before it.", describeLoop(loop))
		}
		if s == nil || seen[s] {
			return
		}
		seen[s], onTrail[s], trail = true, true, append(trail, s)
		for _, id := range s.DependsOn {
			visit(p.byID[id])
		}
		onTrail[s], trail = false, trail[:len(trail)-1]
	}
	for _, s := range p.Steps {
		visit(s)
	}
	return problems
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

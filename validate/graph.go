package validate

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Draft checks the graph of a plan that is yet to be made.
func Draft(draft plan.Draft, maxSteps int) error {
	p, err := plan.New(plan.Call{}, plan.Header{Cap: maxSteps}, draft)
	return append(plan.Problems(err), plan.Problems(Graph(p))...).Err()
}

// Graph checks the invariants of a plan's graph.
func Graph(p *plan.Plan) error {
	var problems plan.Refusal
	if p.Total > p.Cap {
		remedy := "Merge or skip some"
		if p.Checklist && p.Done > 0 {
			remedy = "Completed items count even when left out, so merge some, or finish this list and start another with new items"
		}
		problems.Add(plan.TooManySteps, "steps", "The plan would have %d steps, and its cap is %d. %s; only the operator can raise the cap (--max-steps).", p.Total, p.Cap, remedy)
	}
	for _, s := range p.Steps {
		for _, id := range s.DependsOn {
			switch prerequisite := p.Step(id); {
			case prerequisite == nil:
				suggestion := ""
				if len(problems) < 20 { // the rest are only counted
					suggestion = text.Suggest(id, otherIDs(p, s))
				}
				problems.Add(plan.UnknownDependency, atStep(s), "It depends on %s, which is no step's id.%s", text.Quote(id), suggestion)
			case prerequisite.Status == plan.Skipped && s.Status != plan.Skipped:
				problems.Add(plan.PrerequisiteUnmet, atStep(s), "It would depend on step %s, which is skipped. Skip that with rewire true, or change this step's depends_on, or skip it too.", text.Quote(id))
			case prerequisite.Status != plan.Completed && (s.Status == plan.InProgress || s.Status == plan.Completed):
				problems.Add(plan.PrerequisiteUnmet, atStep(s), "It is %s, but its prerequisite %s is %s.", s.Status, text.Quote(id), prerequisite.Status)
			}
		}
	}
	return append(problems, cycles(p)...).Err()
}

func atStep(s *plan.Step) string { return "step " + text.Quote(s.ID) }

func otherIDs(p *plan.Plan, except *plan.Step) []string {
	var ids []string
	for _, s := range p.Steps {
		if s != except {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// cycles reports cycles in plan order, blaming no step twice.
func cycles(p *plan.Plan) plan.Refusal {
	var problems plan.Refusal
	var trail []*plan.Step
	onTrail, seen, blamed := map[*plan.Step]bool{}, map[*plan.Step]bool{}, map[*plan.Step]bool{}
	var visit func(*plan.Step)
	visit = func(s *plan.Step) {
		if onTrail[s] && !blamed[s] {
			loop := trail[slices.Index(trail, s):]
			for _, member := range loop {
				blamed[member] = true
			}
			problems.Add(plan.Cycle, atStep(s), "It waits for itself: %s. Remove one of these dependencies; a step without depends_on waits for the one before it.", describeLoop(loop))
		}
		if s == nil || seen[s] {
			return
		}
		seen[s], onTrail[s], trail = true, true, append(trail, s)
		for _, id := range s.DependsOn {
			visit(p.Step(id))
		}
		onTrail[s], trail = false, trail[:len(trail)-1]
	}
	for _, s := range p.Steps {
		visit(s)
	}
	return problems
}

func describeLoop(loop []*plan.Step) string {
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

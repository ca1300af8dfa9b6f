package validate

import "github.com/planstep/planstep/plan"

// Draft checks the graph of a plan that is yet to be made.
func Draft(draft plan.Draft, maxSteps int) error {
	p, err := plan.New(plan.Call{}, plan.Header{}, draft)
	return append(plan.Problems(err), plan.Problems(p.Admit(plan.Rules{MaxSteps: maxSteps}))...).Err()
}

// Graph checks the invariants of a plan's graph.
//
// Deprecated: use [plan.Plan.Admit].
func Graph(p *plan.Plan) error { return p.Admit(plan.Rules{}) }

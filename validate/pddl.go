package validate

import "github.com/planstep/planstep/plan"

// formalArguments checks that a domain and a problem come together, and in place of steps.
func formalArguments(args CreateArgs) plan.Refusal {
	switch {
	case args.Domain == "" && args.Problem == "":
		return nil
	case len(args.Steps) > 0:
		return plan.Refuse(plan.InvalidArguments, "steps", "Send either steps, or a domain and a problem to be solved.")
	case args.Domain == "":
		return plan.Refuse(plan.InvalidArguments, "domain", "A problem needs one: the text of a PDDL domain.")
	case args.Problem == "":
		return plan.Refuse(plan.InvalidArguments, "problem", "A domain needs one: the text of a PDDL problem.")
	}
	return nil
}

package validate

import "github.com/planstep/planstep/plan"

// oneSource checks that a new plan's steps come from one place, and that it has a goal unless that place gives one.
func oneSource(args CreateArgs) plan.Refusal {
	written := len(args.Steps) > 0 || args.Domain != "" || args.Problem != ""
	switch {
	case args.File != "" && (written || args.Template != ""):
		return plan.Refuse(plan.InvalidArguments, "file", "It gives the steps, so send it without steps or a template.")
	case args.Template != "" && written:
		return plan.Refuse(plan.InvalidArguments, "template", "It gives the steps, so send it without steps.")
	case args.Template == "" && len(args.Vars) > len("{}"):
		return plan.Refuse(plan.InvalidArguments, "vars", "They fill in a template. Name one, or leave them out.")
	case args.Goal == "" && args.File == "" && args.Template == "":
		return plan.Refuse(plan.InvalidArguments, "goal", missing)
	}
	return nil
}

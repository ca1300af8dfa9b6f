package advice

// Terminal words a remedy for a person at the command line.
func Terminal(r Remedy) string {
	switch r := r.(type) {
	case FindPlan:
		return "`planstep list` shows the plans."
	case DecidePlanFirst:
		return ": " + Command("approve", r.PlanID, "")
	}
	return ""
}

package advice

// Page words a remedy for a person in the inspector.
func Page(r Remedy) string {
	if _, ok := r.(FindPlan); ok {
		return "Choose one from the list."
	}
	return ""
}

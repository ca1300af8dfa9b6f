package advice

// Page words a remedy for a person in the inspector. It has no words for what only an agent can do.
func Page(r Remedy) string {
	switch r := r.(type) {
	case FindPlan:
		return "Choose one from the list."
	case ReopenPlan:
		return "To work on it again, ask your agent to reopen it."
	case LeaveNote:
		return "To tell the agent something, leave a note."
	case ReopenToChange:
		return "Reopen it to change it."
	case ReadAgain:
		return "Look at it again, then make your change."
	case Rewire:
		return "Let the steps after it go ahead without it, or skip them too."
	case OtherToken:
		return "Sign out, and sign in with another token."
	case MendStore:
		return "Plans cannot be read or changed: " + r.Fault + "."
	}
	return ""
}

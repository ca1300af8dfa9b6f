package advice

import "github.com/planstep/planstep/plan/remedy"

// Page words a remedy for a person in the inspector. It has no words for what only an agent can do.
func Page(r remedy.Remedy) string {
	switch r := r.(type) {
	case remedy.FindPlan:
		return "Choose one from the list."
	case remedy.ReopenPlan:
		return "To work on it again, ask your agent to reopen it."
	case remedy.LeaveNote:
		return "To tell the agent something, leave a note."
	case remedy.ReopenToChange:
		return "Reopen it to change it."
	case remedy.ReadAgain:
		return "Look at it again, then make your change."
	case remedy.Rewire:
		return "Let the steps after it go ahead without it, or skip them too."
	case remedy.OtherToken:
		return "Sign out, and sign in with another token."
	case remedy.MendStore:
		return "Plans cannot be read or changed: " + r.Fault + "."
	}
	return forPerson(r)
}

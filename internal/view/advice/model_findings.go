package advice

// MendFindings is the way on from findings that make a plan partial.
func MendFindings(planID string) string {
	return "Put that right (update_plan can reopen or edit a step), or tell the user, who can accept it with `" +
		ApproveCommand(planID, false) + "`."
}

// HeedMessages is for a closing that is refused because a person's message has not been read.
type HeedMessages struct{ Checklist bool }

func (r HeedMessages) forModel() string {
	return "The plan stays open. Act on the message below, and when nothing is left to do, " +
		closeAgain(r.Checklist) + "."
}

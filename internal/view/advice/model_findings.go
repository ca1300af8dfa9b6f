package advice

// MendFindings is the way on from findings that make a plan partial.
func MendFindings(planID string) string {
	return "Put that right (update_plan can reopen or edit a step), or tell the user, who can accept it with `" +
		ApproveCommand(planID, false) + "`."
}

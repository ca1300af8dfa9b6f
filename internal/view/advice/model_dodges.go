package advice

// MendDodges is the way on from skips that make a plan partial.
func MendDodges(planID string) string {
	return "Reopen those steps and do them, or tell the user, who can accept the skips with `" +
		ApproveCommand(planID, false) + "`."
}

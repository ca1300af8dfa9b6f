package advice

import "fmt"

// What a reply tells a model to do next, where that does not depend on the steps.
const (
	WaitForChecks = "The checks are still running, and the step is not completed yet: " +
		"make the same call again to wait for them."
	GoOnAfterNote  = "The note is saved, and the step is still yours: go on with it, then report it with execute_step."
	ContinuePaging = "There is more: make the same call again with this cursor."
	GiveAnswer     = "The plan is closed: give the user the answer."
	ChoosePlan     = "Call get_plan with the plan_id of the plan that you were working on, " +
		"or create_plan with goal and steps for a new task."
	MakePlan = "No plan was found: call create_plan with goal and steps to make one."
)

// Clauses for WithClause.
const (
	ReadWhatWasCut    = "; but first read what was cut from its instructions, with the calls named there"
	ListSteps         = "; the same get_plan call with this cursor lists every step"
	ListMorePlans     = "; the same call with this cursor lists more"
	DecideInHost      = " (taking it with execute_step also asks them in this host)"
	DecideInOpenedTab = " (the approval page is open in the user's browser, so they need no command)"
)

// DecideOnServer is a clause on where a team approves.
func DecideOnServer(url string) string {
	return " (this is a team server: an approver adds --server " + url + " to that command, or uses the inspector there)"
}

// WaitForModel is for a call that returns while a model still works on something.
func WaitForModel(on string) string {
	return fmt.Sprintf("The model is still working on %s: make the same call again to wait for it.", on)
}

// WriteAnswer follows the results of an open plan.
func WriteAnswer(unfinished bool) string {
	if unfinished {
		return "Write the answer from these results, then call aggregate with plan_id, answer and partial true."
	}
	return "Write the answer from these results, then call aggregate with plan_id and answer."
}

// ChecklistIDs starts a sentence to an agent that has sent only texts, and may take an id for a place in its list.
const ChecklistIDs = "The list is stored as you sent it; the numbers here are ids, not places in it. "

// KeepChecklist follows a checklist, which may have started its plan or closed it.
func KeepChecklist(started, closed bool) string {
	switch {
	case closed && started:
		return "This started a new plan, and no item is left, so it is closed."
	case closed:
		return "No item is left, and the plan is closed."
	case started:
		return "This started a new plan: as you work, call update_plan with plan_id and the whole list as plan."
	}
	return "As you work, call update_plan with plan_id and the whole list as plan."
}

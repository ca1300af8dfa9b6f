package validate

import "strings"

// guessAt names the right call for a field that a model is likely to try where there is none.
// In is the list or argument that the field was found in, and is empty at the top level.
func guessAt(in, field string) string {
	switch name := strings.ToLower(field); {
	case in == "changes" && (name == "status" || name == "result" || name == "evidence"):
		return ` To complete a step, call execute_step with step_id, status and result; to drop one, use op "skip", ` +
			`and to make it pending again, op "reopen".`
	case in == "steps" && name == "status":
		return " Steps start as pending; report them with execute_step. A to-do list with statuses goes to update_plan as plan."
	case name == "note" || name == "notes" || name == "progress":
		return ` To save progress, call execute_step with step_id, status "in_progress" and the note as result.`
	case name == "children" || name == "substeps" || name == "sub_steps" || name == "subtasks" || name == "parent_id",
		name == "steps" && in != "":
		return " Sub-steps are steps of their own in the same list, each with its parent's id as parent."
	case name == "after" && in != "":
		return " To make it wait for other steps, use depends_on."
	case name == "step_id" && in == "changes":
		return " A change names its step with id."
	}
	return ""
}

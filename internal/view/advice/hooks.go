package advice

import (
	"fmt"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file words what hooks tell an agent.

// PersonsCommands are the commands that an agent's shell may not run, each with what it can do instead, if anything.
var PersonsCommands = map[string]string{
	"approve": "To wait for their decision, call execute_step with plan_id and wait true.",
	"deny":    "If a step cannot be done, call execute_step with status blocked.",
	"answer":  "To wait for their answer, call execute_step with plan_id and wait true.",
	"note":    "To leave a note of your own, call execute_step with status in_progress and the note as result.",
	"step":    "To change a step call update_plan, and to report one call execute_step.",
	"abandon": "To give a plan up, call update_plan with a change whose op is abandon.",
	"delete":  "To give a plan up, call update_plan with a change whose op is abandon.",
	"import":  "To make a plan of a file, call create_plan with file.",
	"sync":    "To link a plan file or bring in its edits, call create_plan with file.",
	"run":     "To do the steps yourself, call execute_step.",
	"trust":   "", "init": "", "prune": "", "migrate": "", "token": "", "install": "", "uninstall": "",
}

// NotYourCommand refuses one of PersonsCommands.
func NotYourCommand(name string) string {
	refusal := fmt.Sprintf("`planstep %s` is for a person to run: if it is needed, ask the user.", name)
	if instead := PersonsCommands[name]; instead != "" {
		return refusal + " " + instead
	}
	return refusal
}

// NotYourFile refuses a change to the store, the configuration or the hooks.
func NotYourFile(path string) string {
	return fmt.Sprintf("%s holds planstep's plans, configuration or hooks, which only a person may edit. "+
		"Change a plan with update_plan; for anything else, ask the user.", text.Quote(path))
}

// NoEditsBeforeApproval refuses an edit while a plan waits.
func NoEditsBeforeApproval(planID string) string {
	return fmt.Sprintf("No file may be edited while plan %s waits for approval: %s.", planID, askToApprove(planID, ""))
}

// CommandNeedsApproval refuses one of approve_commands, which a step allows by listing tool.
func CommandNeedsApproval(command, tool string) string {
	return fmt.Sprintf("`%s` needs a person's approval. With planstep's update_plan or create_plan, give a step "+
		"approval true and tools [%s]. Once the user has approved that step, take it with execute_step "+
		"and run the command again.", command, text.Quote(tool))
}

// ApprovalUnknown is added to CommandNeedsApproval when the store is out of order.
const ApprovalUnknown = " planstep's store cannot be read, so no approval counts: the user can run `planstep doctor`."

// ReportBeforeStopping asks for word of changed files, and for no more work. stepID is empty with no step in hand.
func ReportBeforeStopping(planID, stepID, agent string, checklist bool) string {
	const changed = "You have changed files since your last report to planstep. Before you stop, "
	const noMore = " Then stop: do not start other work."
	if checklist {
		return changed + fmt.Sprintf("call update_plan with plan_id %q and the steps as they stand.", planID) + noMore
	}
	step := "the step_id that the changes belong to"
	if stepID != "" {
		step = "step_id " + text.Quote(stepID)
	}
	return changed + callExecute(agent, fmt.Sprintf("plan_id %q, %s, take_next false", planID, step)) +
		", and either status completed with the result, or status in_progress with a note as result." + noMore
}

// KeepGoing sends an agent back to its plan.
func KeepGoing(planID, progress, next string) string {
	return fmt.Sprintf("planstep plan %s is still open (%s). %s", planID, progress, next)
}

// MessageFromPerson passes on a person's words. They are quoted, so that their end is plain.
func MessageFromPerson(planID, stepID, kind, from, words string) string {
	about := "plan " + planID
	if stepID != "" {
		about = "step " + text.Quote(stepID) + " of " + about
	}
	return fmt.Sprintf("planstep: %s from %s on %s: %s", kind, text.Clip(text.Line(from), 64), about, text.JSON(words))
}

package advice

import (
	"fmt"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Model words a remedy as the tool call that moves on.
func Model(r remedy.Remedy) string {
	switch r := r.(type) {
	case remedy.FindPlan:
		return "get_plan with no arguments lists the plans."
	case remedy.ReopenPlan:
		lead := "To work on it again, "
		if r.ByPerson {
			lead = "A person ended it, so stop. Only if they ask you to go on, "
		}
		return lead + revise + ` [{"op":"reopen"}].`
	case remedy.ReadAgain:
		return "Read it with get_plan, then send the update again."
	case remedy.FinishOrSettle:
		return In(r.Now).Next() + " To settle for what is done, pass partial true."
	case remedy.FewerSteps:
		const onlyOperator = "; only the operator can raise the cap (--max-steps)."
		switch {
		case r.InAll:
			return "Merge or skip some, or leave the rest to another plan; only the operator can raise the cap (--max-total-steps)."
		case r.KeepsCompletedItems:
			return "Completed items count even when left out, so merge some, " +
				"or finish this list and start another with new items" + onlyOperator
		case r.InPhases > 0:
			lead := "Group them into phases"
			if r.Checklist {
				lead = "A to-do list is flat, so call create_plan instead and group them into phases"
			}
			return fmt.Sprintf("%s: write a step for each phase, and give its id as parent to the steps in it "+
				"(%d steps fit in all). Merge or skip some otherwise", lead, r.InPhases) + onlyOperator
		}
		return "Merge or skip some" + onlyOperator
	case remedy.LeaveChecklistForm:
		const how = " with changes, and report its steps with execute_step."
		if r.WasChecklist {
			return "From now on revise this plan" + how
		}
		return "Revise it" + how
	case remedy.DecidePlanFirst:
		return ": " + Command("approve", r.PlanID, "")
	case remedy.Proceed:
		return In(r.Now).Next()
	case remedy.ReopenStep:
		return "; update_plan can reopen it. " + In(r.Now).Next()
	case remedy.ReopenToChange:
		return `To change it, use op "reopen".`
	case remedy.Replan:
		const how = " update_plan with plan_id, explanation and changes that edit, reopen or skip it."
		if r.JustBlocked {
			return "The step is now blocked and needs a replan: call" + how
		}
		return "Call" + how
	case remedy.TakeOver:
		return "Pass take_over true only if that agent has stopped. " + In(r.Now).Next()
	case remedy.Retake:
		return "To take it again and read its brief, " + callExecute(r.Agent, "plan_id", "step_id") + "."
	case remedy.AwaitApproval:
		what := "it"
		if r.StepID == "" {
			what = "the step"
		}
		return fmt.Sprintf("Do not do %s; %s, then %s.",
			what, askToApprove(r.PlanID, r.StepID), callExecute(r.Agent, "plan_id", "step_id"))
	case remedy.GiveEvidence:
		return "Report again with evidence that shows: " + r.DoneWhen
	case remedy.ReportWithEvidence:
		return "Report it with execute_step, giving evidence."
	case remedy.GiveOutput:
		return "Report again with an output that matches " + r.Schema
	case remedy.DoneWhenInstead:
		return fmt.Sprintf(`Send the call again with it out of checks, and "done_when": %s; then run it yourself, `+
			"and report what it printed as evidence.", text.JSON(r.DoneWhen))
	case remedy.LeaveFilesAlone:
		return "Leave them alone, and repeat the call."
	case remedy.MendSchema:
		return "Mend it with update_plan."
	case remedy.MendAndReport:
		return fmt.Sprintf("The step is not completed (failure %d of %d). Mend the cause, then report it again. "+
			"If the check contradicts the task, or it cannot be done, needs_input or blocked is a good outcome.",
			r.Failures, r.MaxAttempts)
	case remedy.Rewire:
		return "Skip that with rewire true, or reopen it, or change this step's depends_on, or skip this step too."
	case remedy.AddBesideOrReopen:
		return `Add the new step without that parent, to follow it; or put {"op":"reopen"} with its id first, ` +
			"which also resets its sub-steps and the steps after it."
	case remedy.ReopenParent:
		return "Reopen that instead, which reopens its sub-steps too."
	case remedy.WaitInSubSteps:
		return "Make only the unfinished sub-steps wait, or reopen the parent."
	case remedy.ReportApart:
		return "Report the steps before it first; it then waits for a person."
	case remedy.OtherToken:
		return "Ask the user for another token."
	case remedy.MendStore:
		return "Tell the user that " + r.Fault + "."
	case remedy.HeedMessages:
		return "The plan stays open. Act on the message below, and when nothing is left to do, " +
			closeAgain(r.Checklist) + "."
	case remedy.LeaveNote:
		return ""
	case remedy.HeedDenial:
		return "; " + heedDenial + "."
	case remedy.MendAndClose:
		return "The plan stays open. Mend the cause, then " + closeAgain(r.Checklist) +
			". To close it as partial instead, call aggregate with plan_id " + r.PlanID + ", answer and partial true."
	case remedy.ApproveToClose:
		how := askToApprove(r.PlanID, "")
		if r.OrRestore {
			how = "restore the files, or " + how
		}
		return "The plan stays open: " + how + ", then " + closeAgain(r.Checklist) + "."
	case remedy.ApproveChecklist:
		return "Do not do it; " + askToApprove(r.PlanID, "") + ", then send the list again."
	case remedy.ChangeChecklist:
		return "Reword it, or say in explanation why it stays or goes; a person is then asked again."
	case remedy.FollowEdit:
		return "Send the list with their change, or say in explanation why it differs."
	}
	return ""
}

package advice

import "fmt"

// Model words a remedy as the tool call that moves on.
func Model(r Remedy) string { return r.forModel() }

func (FindPlan) forModel() string { return "get_plan with no arguments lists the plans." }

func (r ReopenPlan) forModel() string {
	lead := "To work on it again, "
	if r.ByPerson {
		lead = "A person ended it, so stop. Only if they ask you to go on, "
	}
	return lead + revise + ` [{"op":"reopen"}].`
}

func (ReadAgain) forModel() string { return "Read it with get_plan, then send the update again." }

func (r FinishOrSettle) forModel() string {
	return r.Now.Next() + " To settle for what is done, pass partial true."
}

func (r FewerSteps) forModel() string {
	const onlyOperator = "; only the operator can raise the cap (--max-steps)."
	switch {
	case r.InAll:
		return "Merge or skip some, or leave the rest to another plan; only the operator can raise the cap (--max-total-steps)."
	case r.InPhases > 0:
		return fmt.Sprintf("Group them into phases: write a step for each phase, and give its id as parent to the steps in it "+
			"(%d steps fit in all). Merge or skip some otherwise", r.InPhases) + onlyOperator
	case r.KeepsCompletedItems:
		return "Completed items count even when left out, so merge some, " +
			"or finish this list and start another with new items" + onlyOperator
	}
	return "Merge or skip some" + onlyOperator
}

func (r LeaveChecklistForm) forModel() string {
	const how = " with changes, and report its steps with execute_step."
	if r.WasChecklist {
		return "From now on revise this plan" + how
	}
	return "Revise it" + how
}

func (r DecidePlanFirst) forModel() string { return ": " + Command("approve", r.PlanID, "") }

func (r Proceed) forModel() string { return r.Now.Next() }

func (r ReopenStep) forModel() string { return "; update_plan can reopen it. " + r.Now.Next() }

func (ReopenToChange) forModel() string { return `To change it, use op "reopen".` }

func (r Replan) forModel() string {
	const how = " update_plan with plan_id, explanation and changes that edit, reopen or skip it."
	if r.JustBlocked {
		return "The step is now blocked and needs a replan: call" + how
	}
	return "Call" + how
}

func (r TakeOver) forModel() string {
	return "Pass take_over true only if that agent has stopped. " + r.Now.Next()
}

func (r Retake) forModel() string {
	return "To take it again and read its brief, " + callExecute(r.Agent, "plan_id", "step_id") + "."
}

func (r AwaitApproval) forModel() string {
	what := "it"
	if r.StepID == "" {
		what = "the step"
	}
	return fmt.Sprintf("Do not do %s; %s, then %s.",
		what, askToApprove(r.PlanID, r.StepID), callExecute(r.Agent, "plan_id", "step_id"))
}

func (r GiveEvidence) forModel() string {
	return "Report again with evidence that shows: " + r.DoneWhen
}

func (ReportWithEvidence) forModel() string { return "Report it with execute_step, giving evidence." }

func (r GiveOutput) forModel() string { return "Report again with an output that matches " + r.Schema }

func (MendSchema) forModel() string { return "Mend it with update_plan." }

func (r MendAndReport) forModel() string {
	return fmt.Sprintf("The step is not completed (failure %d of %d). Mend the cause, then report it again.",
		r.Failures, r.MaxAttempts)
}

func (Rewire) forModel() string {
	return "Skip that with rewire true, or reopen it, or change this step's depends_on, or skip this step too."
}

func (AddBesideOrReopen) forModel() string {
	return `Add the new step without that parent, to follow it; or put {"op":"reopen"} with its id first, ` +
		"which also resets its sub-steps and the steps after it."
}

func (ReopenParent) forModel() string { return "Reopen that instead, which reopens its sub-steps too." }

func (WaitInSubSteps) forModel() string {
	return "Make only the unfinished sub-steps wait, or reopen the parent."
}

func (ReportApart) forModel() string {
	return "Report the steps before it first; it then waits for a person."
}

func (OtherToken) forModel() string { return "Ask the user for another token." }

func (r MendStore) forModel() string { return "Tell the user that " + r.Fault + "." }

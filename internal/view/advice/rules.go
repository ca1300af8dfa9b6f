package advice

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// WaitToClose is for a call that returns while the required checks still run.
const WaitToClose = "The required checks are still running, and the plan is not closed yet: " +
	"change no file, and make the same call again to wait for them."

func closeAgain(checklist bool) string {
	if checklist {
		return "send the list again"
	}
	return "call aggregate again"
}

// AwaitChecklist follows a checklist with items that wait for a person.
func AwaitChecklist(planID string) string {
	return "Items that are new or changed stay pending until they are approved: " + askToApprove(planID, "") +
		", then call update_plan with plan_id and the whole list as plan."
}

// Rules tells an agent what closing a new plan will take. Each required check comes with its command.
func Rules(required, protect []string) string {
	var rules []string
	if len(required) > 0 {
		rules = append(rules, fmt.Sprintf("Closing this plan runs these checks, which must pass: %s. "+
			"Changing what runs them needs a person's approval.",
			text.Clip(strings.Join(required, ", "), 600)))
	}
	if len(protect) > 0 {
		rules = append(rules, fmt.Sprintf("Changing or deleting a file that matches %s needs a person's approval; "+
			"new tests and files are free, also to edit later.", text.Clip(text.List(protect), 600)))
	}
	return strings.Join(rules, " ")
}

// DecideOnTick is a clause for AwaitChecklist, in a host that can ask its user.
const DecideOnTick = " (sending it with such an item in_progress also asks them in this host)"

// rulesForTerminal is Terminal for the remedies of this file.
func rulesForTerminal(r remedy.Remedy) string {
	switch r := r.(type) {
	case remedy.MendAndClose:
		return "The plan stays open until it passes."
	case remedy.ApproveToClose:
		return "Run `" + Command("approve", r.PlanID, "") + "`."
	}
	return ""
}

package advice

import (
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// forPerson words the remedies that read the same in a terminal and in the page.
func forPerson(r remedy.Remedy) string {
	switch r.(type) {
	case remedy.AddBesideOrReopen:
		return "Add the new step after that one, and not inside it; or reopen that one first."
	case remedy.DoneWhenInstead:
		return "To have it run, give it a name in .planstep.toml, and run `planstep trust`."
	case remedy.ReopenParent:
		return "Reopen that instead, which reopens its sub-steps too."
	case remedy.WaitInSubSteps:
		return "Make only the unfinished sub-steps wait, or reopen the parent."
	}
	return ""
}

// Outlook is Next for a person: what an open plan waits for, with what waits for them first.
func (s *Situation) Outlook() string {
	run := func(command string) string { return "Waiting for you: " + command }
	switch {
	case s.PlanDenied:
		return "The plan is denied, and waits for its agent to revise it."
	case s.PlanHeld:
		return run(ApproveCommand(s.PlanID, false))
	case len(s.Held) > 0:
		return run(Command("approve", s.PlanID, s.Held[0]))
	case len(s.Asking) > 0:
		return run(AnswerCommand(s.PlanID, s.Asking[0]))
	case len(s.Taken) > 0:
		return "Step " + text.Quote(s.Taken[0].StepID) + " is being worked on."
	case len(s.Ready) > 0:
		return "Step " + text.Quote(s.Ready[0]) + " is ready for an agent to take."
	case len(s.Blocked) > 0:
		return "Step " + text.Quote(s.Blocked[0]) + " is blocked: `planstep step` can edit, reopen or skip it."
	case s.CheckFailed:
		return "A required check failed, and the plan stays open until it passes."
	case s.FilesDenied:
		return "A change to protected files is denied, and the plan stays open until it is undone."
	case s.Reopened:
		return "The plan is reopened, and waits for new steps or a new answer."
	}
	return "No step is left, and the plan waits for its agent's answer."
}

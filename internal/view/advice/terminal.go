package advice

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/planstep/planstep/plan/remedy"
)

// Terminal words a remedy for a person at the command line. It has no words
// for one that only an agent can follow.
func Terminal(r remedy.Remedy) string {
	switch r := r.(type) {
	case remedy.FindPlan:
		return "`planstep list` shows the plans."
	case remedy.DecidePlanFirst:
		return ": " + ApproveCommand(r.PlanID, false)
	case remedy.AwaitApproval:
		return "Run `" + Command("approve", r.PlanID, r.StepID) + "`."
	case remedy.FewerSteps:
		if r.InAll {
			return "Merge some, or raise the cap with --max-total-steps."
		}
		return "Merge some, or raise the cap with --max-steps."
	case remedy.Rewire:
		return "Skip that with --rewire, change this step with `planstep step edit --depends-on`, or skip it too."
	case remedy.ReopenPlan:
		return "`planstep step reopen PLAN` opens it again."
	case remedy.ReopenStep:
		return "`planstep step reopen` has it done again."
	case remedy.Replan:
		return "`planstep step` can edit, reopen or skip it."
	case remedy.LeaveNote:
		return "To tell the agent something, run `" + Command("note", r.PlanID, r.StepID) + " TEXT`."
	case remedy.ReopenToChange:
		return "`planstep step reopen` reopens it, and takes the same flags as edit."
	case remedy.OtherToken:
		return "Use another token."
	case remedy.MendStore:
		first, size := utf8.DecodeRuneInString(r.Fault)
		return string(unicode.ToUpper(first)) + r.Fault[size:] + "."
	}
	return cmp.Or(rulesForTerminal(r), forPerson(r))
}

// What a command tells a person to do next.
const (
	GetAPlan          = "Ask your agent for one, or bring one in with `planstep import FILE`."
	WhyInit           = "Until then, a plan is completed on the agent's word, whether or not the tests pass."
	TryServer         = "For a plan on a team server, add --server URL and --token-file FILE."
	RetryStep         = "Resume with --retry and its id to try it again."
	ResumeAndTakeOver = "If that has stopped, resume with --take-over."
)

// ApproveCommand has a placeholder if the person must name the step.
func ApproveCommand(planID string, nameStep bool) string {
	if nameStep {
		return Command("approve", planID, "STEP")
	}
	return Command("approve", planID, "")
}

// Resume is the command that goes on with a run, and the flags that it needs again.
func Resume(planID string, flags []string) string {
	command := "planstep run --resume " + planID
	if len(flags) > 0 {
		command += " (with the same " + strings.Join(flags, ", ") + ")"
	}
	return command
}

package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

const revise = "call update_plan with plan_id, explanation and changes"

// Next is one sentence that tells an agent with no step in hand what to do.
func (s *Situation) Next() string {
	switch {
	case s.ClosedAs != "":
		return fmt.Sprintf("The plan is closed (%s); nothing more is needed.", s.ClosedAs)
	case s.Finished && s.PlanHeld:
		return "No step is left, but closing the plan waits for a person: " + askToApprove(s.PlanID, "") +
			" (or restore any protected files that were changed), then call aggregate with plan_id and answer; " +
			"with wait true, execute_step returns once they have decided."
	case s.Finished && s.FilesDenied:
		return "No step is left, but a person denied the change to protected files: follow their message " +
			"and restore the files, then call aggregate with plan_id and answer."
	case s.Finished && s.Reopened:
		return "A person has reopened the plan: do what their message asks. To add or reopen steps, " + revise +
			"; when that is done, call aggregate with plan_id and answer."
	case s.Finished && s.CheckFailed:
		return "No step is left, but a required check failed at the last try to close: mend the cause, " +
			"then call aggregate with plan_id and answer."
	case s.Finished:
		return "No step is left: call aggregate with plan_id and answer, or first without answer for the results."
	}
	take := callExecute(s.Agent, "plan_id")
	var clauses []string
	for _, claim := range s.Taken {
		if claim.Agent == s.Agent {
			return fmt.Sprintf("You hold step %s: %s to get its brief again.", text.Quote(claim.StepID), take)
		}
		if len(clauses) < 3 {
			clauses = append(clauses, fmt.Sprintf("%s holds step %s", remedy.Holder(claim.Agent), text.Quote(claim.StepID)))
		}
	}
	if len(s.Ready) > 0 {
		return fmt.Sprintf("Step %s is ready: %s to take it.", text.Quote(s.Ready[0]), take)
	}
	if len(clauses) > 0 {
		now := "your own name as agent if one of them is yours"
		inOtherWorktree := func(claim remedy.Claim) bool { return !choseName(claim.Agent) }
		if !choseName(s.Agent) && slices.ContainsFunc(s.Taken, inOtherWorktree) {
			now = "its step_id and take_over true if you are that agent and have changed worktree"
		}
		clauses[len(clauses)-1] += fmt.Sprintf(" (%s in progress), so %s later, or now with %s",
			text.Count(len(s.Taken), "step"), take, now)
	}
	if len(s.Denied) > 0 {
		clauses = append(clauses, s.denial())
	}
	if blocked := s.blockedByWork(); len(blocked) > 0 {
		clauses = append(clauses, fmt.Sprintf("%s blocked, so %s (edit, reopen or skip)", remedy.StepsAre(blocked), revise))
	}
	if len(s.Asking) > 0 {
		clauses = append(clauses, s.question(s.Asking...))
	}
	if len(s.Held) > 0 {
		clauses = append(clauses, s.Approval()+", then "+take)
	}
	if len(s.Taken)+len(s.Held)+len(s.Asking) > 0 {
		clauses = append(clauses, "with wait true, execute_step returns as soon as you can go on")
	}
	return "No step is ready: " + strings.Join(clauses, "; ") + "."
}

// Approval is a clause on what is held and how a person approves it.
func (s *Situation) Approval() string {
	switch {
	case s.PlanHeld:
		return "the plan is not approved, so " + askToApprove(s.PlanID, "")
	case len(s.Held) > 0:
		return remedy.StepsAre(s.Held) + " not approved, so " + askToApprove(s.PlanID, s.Held[0])
	}
	return ""
}

// Turn is what an agent's call has just brought about.
type Turn struct {
	*Situation
	// InHand is the step that the reply hands over, if any.
	InHand *InHand
	// ReplanAfter is a step that was just blocked, or whose result was unexpected.
	ReplanAfter string
	// AskedApproval is true if the reported step now waits for a person.
	AskedApproval bool
	// AskedQuestion is the reported step, if it now waits for an answer.
	AskedQuestion string
	// WhereToDecide is a remark on where else a person can approve.
	WhereToDecide string
}

// InHand says what the report of a step must have.
type InHand struct {
	StepID                     string
	NeedsEvidence, NeedsOutput bool
	// SumsUp is true for a parent, and GoesOn for a step that the agent is in the middle of.
	SumsUp, GoesOn bool
}

// Next is the reply's sentence on what to do.
func (t Turn) Next() string {
	next := t.Situation.Next
	if t.InHand != nil {
		next = t.doStep
	}
	canGoOn := t.InHand != nil || len(t.Ready) > 0
	onlyBlocked := !t.Finished && len(t.Ready)+len(t.Taken)+len(t.Held)+len(t.Asking) == 0
	switch step := text.Quote(t.ReplanAfter); {
	case t.ReplanAfter != "" && t.InHand != nil:
		return WithClause(next(), fmt.Sprintf("; step %s is blocked until you %s", step, revise))
	case t.ReplanAfter != "" && !onlyBlocked:
		return WithClause(next(), fmt.Sprintf("; but first, if the plan no longer fits after step %s, %s", step, revise))
	case canGoOn && t.AskedApproval:
		return WithClause(next(), "; "+t.Approval()+t.WhereToDecide+
			", then "+callExecute(t.Agent, "plan_id", "step_id")+" to resume it")
	case canGoOn && t.AskedQuestion != "":
		return WithClause(next(), "; "+t.question(t.AskedQuestion))
	case canGoOn:
		return next()
	}
	return WithClause(next(), t.WhereToDecide)
}

// doStep names every argument of the report.
func (t Turn) doStep() string {
	arguments := []string{"plan_id", "step_id", "claim"}
	if choseName(t.Agent) {
		arguments = append(arguments, "agent")
	}
	if t.InHand.NeedsEvidence {
		arguments = append(arguments, "evidence")
	}
	if t.InHand.NeedsOutput {
		arguments = append(arguments, "output")
	}
	do := "Do it"
	if t.InHand.SumsUp {
		do = "Its sub-steps are done, and their results are in inputs: sum them up and do what is left of it"
	} else if t.InHand.GoesOn {
		do = "You hold step " + text.Quote(t.InHand.StepID) + ": go on with it"
	}
	return fmt.Sprintf("%s, then call execute_step with %s, status, result.", do, strings.Join(arguments, ", "))
}

// callExecute names the arguments of a call, with agent for a caller that gave one.
func callExecute(agent string, arguments ...string) string {
	if choseName(agent) {
		arguments = append(arguments, "agent")
	}
	list := strings.Join(arguments, ", ")
	if last := strings.LastIndex(list, ", "); last >= 0 {
		list = list[:last] + " and " + list[last+2:]
	}
	return "call execute_step with " + list
}

func askToApprove(planID, stepID string) string {
	return "ask the user to run `" + Command("approve", planID, stepID) + "`"
}

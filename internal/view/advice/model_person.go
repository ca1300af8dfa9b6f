package advice

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// This file words what waits for a person, and what a person has refused.

const heedDenial = "do not do it or ask again unchanged: follow their message, and " + revise

// denial is a clause on what a person has denied.
func (s *Situation) denial() string {
	if s.PlanDenied {
		return "a person denied the plan, so " + heedDenial
	}
	return remedy.StepsAre(s.Denied) + " denied by a person, so " + heedDenial
}

// question is a clause on a step that waits for an answer, and on the call that resumes it.
func (s *Situation) question(ids ...string) string {
	return fmt.Sprintf("%s waiting for an answer, so ask the user: if they answer in the chat, %s %s to resume it, and give their answer when you report it; "+
		"or they run `%s`", remedy.StepsAre(ids), callExecute(s.Agent, "plan_id", "step_id"), text.Quote(ids[0]),
		AnswerCommand(s.PlanID, ids[0]))
}

// AnswerCommand has a placeholder for the answer.
func AnswerCommand(planID, stepID string) string { return Command("answer", planID, stepID) + " TEXT" }

func (s *Situation) blockedByWork() (ids []string) {
	denied := s.Denied // in the order of Blocked
	for _, id := range s.Blocked {
		if len(denied) > 0 && denied[0] == id {
			denied = denied[1:]
		} else {
			ids = append(ids, id)
		}
	}
	return ids
}

// AnswerInHost is a clause for WithClause.
const AnswerInHost = " (execute_step with no step_id and nothing to take also asks them in this host)"

// FormNotStored is a clause on what the user entered in a host's form.
func FormNotStored(why string) string {
	return " (tell the user that their reply in the form was not stored: " + strings.TrimSuffix(why, ".") + ")"
}

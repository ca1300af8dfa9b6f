package plan_test

import (
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

func init() {
	commands["ruled-checklist"] = with(func(c *turn, list plan.Checklist) (_ any, err error) {
		c.plan, err = plan.NewChecklist(c.call, c.underRules(), list)
		return nil, c.admit(err)
	})
	commands["ruled-import"] = with(func(c *turn, doc plan.Document) (_ any, err error) {
		header := c.underRules()
		c.plan, err = plan.Import(c.call, header, &doc)
		return nil, c.admit(err)
	})
	commands["ruled-answer"] = with(ruledAnswer)
}

// underRules makes the call one under approve_plans, and returns the header of its plan.
func (c *turn) underRules() plan.Header {
	header := c.header()
	c.call.Ruled, header.Approval = true, true
	return header
}

type ruledAnswerArgs struct {
	answerArgs
	plan.Inspection
}

// ruledAnswer prints a refusal by the findings as a reply, since it is stored.
func ruledAnswer(c *turn, args ruledAnswerArgs) (any, error) {
	if err := c.plan.RefuseUnapproved(); err != nil {
		return nil, err
	}
	if refusal := c.plan.NoteInspection(c.call, args.Inspection, args.Partial); refusal != nil {
		return refusal.For(advice.Model).Error(), nil
	}
	return answer(c, args.answerArgs)
}

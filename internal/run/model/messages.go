package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// recentMessages bounds those of a person's messages that one prompt has.
const recentMessages = 50

const rulesLabel = "The owner's rules"

func (p *passage) addQuestions(asked []plan.Exchange) {
	for _, exchange := range asked {
		p.add("Asked of a person before", text.Clip(exchange.Question, excerptBytes))
		p.add("Their answer", exchange.Answer)
	}
}

// addMessages quotes each text, so that where a person's words end is plain.
func (p *passage) addMessages(messages []plan.Message) {
	for _, m := range lastOf(messages, recentMessages) {
		about := "the plan"
		if m.StepID != "" {
			about = "step " + text.Quote(m.StepID)
		}
		p.add(fmt.Sprintf("From a person, to be followed (%s on %s)", m.Kind, about), string(text.JSON(m.Text)))
	}
}

// describeSteeredTask is the value of {task} for a stored plan, with its owner's rules and what people have said since.
func (w *Worker) describeSteeredTask(stored *plan.Plan, messages []plan.Message) string {
	var p passage
	p.WriteString(describeTask(stored.Charter().Goal, stored.Charter().Constraints))
	p.add(rulesLabel, w.Engine.DescribeRules(stored))
	p.addMessages(messages)
	return p.String()
}

// hearNews gives a model at work what people have said of its step, what that is part of, or the
// plan, since it was last told. It reports whether there was anything.
func (e *execution) hearNews(ctx context.Context, executor *conversation) bool {
	// What cannot be read now is given at the next turn.
	news, _ := e.Engine.MessagesAfter(ctx, map[string]int{e.Args.PlanID: e.heard})
	messages := news[e.Args.PlanID]
	if messages == nil {
		return false
	}
	e.heard = messages[len(messages)-1].Seq
	var p passage
	concerns := map[string]bool{"": true, e.Brief.ID: true}
	for parent := e.Brief.Parent; parent != nil; parent = parent.Parent {
		concerns[parent.ID] = true
	}
	p.addMessages(slices.DeleteFunc(messages, func(m plan.Message) bool { return !concerns[m.StepID] }))
	if p.Len() == 0 {
		return false
	}
	const lead = "This came while you worked. Take it into account, then report."
	executor.add(llm.User(secret.MaskKnown(lead + p.String())))
	return true
}

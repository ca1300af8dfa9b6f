package model

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/validate"
)

// Answer has the aggregation model write a plan's answer.
func (w *Worker) Answer(ctx context.Context, planID string) (string, error) {
	values := map[string]string{}
	err := w.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		var steps []plan.DocumentStep
		for _, s := range p.InOrder() {
			steps = append(steps, p.Whole(s))
		}
		values["task"] = w.describeSteeredTask(p, p.MessagesAfter(0))
		values["results"] = describeResults(steps) + describeSkippedGates(p)
		return nil
	})
	if err != nil {
		return "", err
	}
	answer, err := w.converse(llm.Aggregation, w.Prompts.Render(prompts.AggregateStep, values), nil).answer(ctx)
	if err == nil && (text.Blank(answer) || len(answer) > validate.MaxTextBytes) {
		return "", plan.Refuse(plan.ModelUnavailable, "",
			"The aggregation model wrote %d bytes; an answer must have text, and at most %d.",
			len(answer), validate.MaxTextBytes)
	}
	return answer, err
}

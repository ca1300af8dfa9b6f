package run

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/validate"
)

// aggregate has the aggregation model write a plan's answer, and stores it. A
// plan that has an answer keeps it, with no call.
func (r *Runner) aggregate(ctx context.Context, planID string, partial bool) (answer string, err error) {
	var before plan.Header
	values := map[string]string{}
	err = r.Engine.View(ctx, planID, func(p *plan.Plan, now time.Time) error {
		if before, answer = p.Header, p.Charter().Answer; answer != "" {
			return nil
		}
		if p.State == plan.StateAbandoned {
			return plan.Refuse(plan.PlanClosed, "", "The plan was abandoned, so it takes no answer.")
		}
		var steps []plan.DocumentStep
		for _, s := range p.InOrder() {
			steps = append(steps, p.Whole(s))
		}
		values["task"], values["results"] = r.describeSteeredTask(p, p.MessagesAfter(0)), describeResults(steps)
		values["results"] += describeSkippedGates(p)
		return p.Aggregable(now, partial)
	})
	if err != nil || answer != "" {
		return answer, err
	}
	if r.Host != nil {
		return r.Host.Answer(ctx, planID)
	}
	if answer, err = r.converse(llm.Aggregation, r.Prompts.Render(prompts.AggregateStep, values), nil).answer(ctx); err != nil {
		return "", err
	}
	if text.Blank(answer) || len(answer) > validate.MaxTextBytes {
		return "", plan.Refuse(plan.ModelUnavailable, "", "The aggregation model wrote %d bytes; an answer must have text, and at most %d.", len(answer), validate.MaxTextBytes)
	}
	err = r.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if p.Revision != before.Revision || p.Done != before.Done {
			return plan.Refuse(plan.StaleRevision, "", "The plan changed while the model wrote its answer, so that was not stored. Ask for it again.")
		}
		return nil
	})
	if err == nil {
		_, _, err = r.Engine.Answer(ctx, planID, answer, partial)
	}
	return answer, err
}

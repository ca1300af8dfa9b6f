package model

import (
	"context"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

// Revise asks the planning model about a trigger. It is shown none of the trigger's evidence.
func (w *Worker) Revise(ctx context.Context, planID string, why run.Trigger) (bool, error) {
	var header plan.Header
	var values map[string]string
	err := w.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		facts := make([]stepFacts, len(p.Steps))
		for i, s := range p.Steps {
			step := p.Whole(s)
			facts[i] = factsOf(step).withTools(step, w.Tools)
			facts[i].MissingValue = p.MissingValue(s)
		}
		header = p.Header
		values = map[string]string{
			"task": w.describeSteeredTask(p, p.MessagesAfter(0)), "plan": jsonLines(facts), "trigger": why.String(),
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	prompt := w.Prompts.Render(prompts.ReplanStep, values, w.planningNotes(header)...)
	replanner := w.converse(llm.Planning, prompt, revisionShape(w.writesToolSteps()))
	for {
		reply, err := replanner.answer(ctx)
		if err != nil {
			return false, err
		}
		update, problems := readRevision(reply)
		for i, change := range update.Changes {
			problems = append(problems, w.VetNames(change.Tools, fmt.Sprintf("changes[%d].tools", i))...)
			problems = append(problems, w.VetCall(change.Call, fmt.Sprintf("changes[%d].call", i))...)
		}
		if len(problems) == 0 && len(update.Changes) == 0 {
			w.Progress.Tell("the plan stays as it is: %s", update.Explanation)
			return false, nil
		}
		if len(problems) == 0 {
			// The revision also tells a second, equal update from a repeated call.
			update.Revision = &header.Revision
			revised, err := w.Engine.Update(ctx, planID, update)
			if err == nil {
				w.Progress.Tell("revision %d: %s", revised.Revision, update.Explanation)
				return true, nil
			}
			problems = plan.Problems(err)
			if problems == nil || isAny(problems, plan.StaleRevision, plan.PlanClosed, plan.StoreUnavailable, plan.Forbidden) {
				return false, err
			}
		}
		if !replanner.correct(problemsForReplanner(problems)) {
			return false, replanner.giveUp("revision", problems)
		}
	}
}

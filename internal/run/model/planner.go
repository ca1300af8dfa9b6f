package model

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/validate"
)

// Plan stores a new plan, even if an open one has the same goal.
func (w *Worker) Plan(ctx context.Context, draft plan.Draft) (planID string, err error) {
	if draft.Steps, err = w.writeSteps(ctx, draft); err != nil {
		return "", err
	}
	created, err := w.Engine.CreateAs(ctx, validate.CreateArgs{Draft: draft}, rand.Text())
	if err != nil {
		return "", err
	}
	w.Progress.Tell("plan %s: %s", created.PlanID, text.Count(len(draft.Steps), "step"))
	for _, warning := range created.Warnings {
		w.Progress.Tell("warning: %s", warning)
	}
	return created.PlanID, nil
}

// writeSteps has the planning model write valid steps for a draft that has
// none, and the review model, if there is one, read them. It stores nothing.
func (w *Worker) writeSteps(ctx context.Context, draft plan.Draft) ([]plan.DraftStep, error) {
	var told passage
	told.WriteString(describeTask(draft.Goal, draft.Constraints))
	told.add(rulesLabel, w.Engine.DescribeRules(nil))
	task := told.String()
	prompt := w.Prompts.Render(prompts.PlanStep, map[string]string{"task": task}, w.planningNotes(plan.Header{})...)
	planner := w.converse(llm.Planning, prompt, planShape(w.writesToolSteps()))
	steps, err := planner.validSteps(ctx, draft)
	if err != nil || !w.Team.Has(llm.Review) {
		return steps, err
	}
	objections, err := w.review(ctx, task, steps)
	if err != nil || objections == "" {
		return steps, err
	}
	w.Progress.Tell("the reviewer sends the plan back: %s", objections)
	planner.add(llm.User("A reviewer sent the plan back:\n" + objections + "\nMend what is rightly faulted, and send the whole plan again."))
	return planner.validSteps(ctx, draft)
}

func (w *Worker) hostHasTheTools() bool { return w.forHost && len(w.Tools.Tools()) == 0 }

// planningNotes tell a planner or replanner what a plan may use here. A stored plan may have higher caps.
func (w *Worker) planningNotes(stored plan.Header) []string {
	perLevel := max(stored.Cap, w.Engine.MaxSteps)
	caps := fmt.Sprintf("A plan has at most %d steps.", perLevel)
	if total := max(stored.TotalCap, w.Engine.MaxTotalSteps); total > perLevel {
		caps = fmt.Sprintf(`A plan has at most %d steps at its top level. For a longer job, make those phases, and `+
			`give each at most as many sub-steps that name it as their "parent", up to %d steps in all.`,
			perLevel, total)
	}
	notes := []string{caps, describeTools(w.Tools.Tools())}
	notes = append(notes, w.describeToolSteps())
	if folder := w.Engine.Place.Dir; folder != "" {
		notes = append(notes, "The workspace, which is the project's folder, is "+folder)
	}
	// A model with no tools can do nothing that a check could see.
	if w.Engine.Place.Workspace != "" && (w.forHost || len(w.Tools.Tools()) > 0) {
		checks := append([]string{"file:PATH (the file exists in the project and is not empty)"}, w.Engine.Checks.Names(w.Engine.Place)...)
		notes = append(notes, `A step may list "checks", which must pass before it counts as done. These exist: `+strings.Join(checks, ", ")+".")
	}
	return notes
}

func (c *conversation) validSteps(ctx context.Context, draft plan.Draft) ([]plan.DraftStep, error) {
	for {
		reply, err := c.answer(ctx)
		if err != nil {
			return nil, err
		}
		var problems plan.Refusal
		draft.Steps, problems = readSteps(reply)
		problems = append(problems, plan.Problems(c.Engine.Vet(draft))...)
		for i, step := range draft.Steps {
			if !c.hostHasTheTools() {
				problems = append(problems, c.VetNames(step.Tools, fmt.Sprintf("steps[%d].tools", i))...)
				problems = append(problems, c.VetCall(step.Call, fmt.Sprintf("steps[%d].call", i))...)
			}
		}
		if len(problems) == 0 {
			return draft.Steps, nil
		}
		if !c.correct(problems) {
			return nil, c.giveUp("plan", problems)
		}
	}
}

// review returns the reviewer's objections, if it has any.
func (w *Worker) review(ctx context.Context, task string, steps []plan.DraftStep) (string, error) {
	prompt := w.Prompts.Render(prompts.ReviewStep, map[string]string{"task": task, "plan": jsonLines(steps)},
		`A step without "depends_on" follows the one before it.`)
	reviewer := w.converse(llm.Review, prompt, reviewShape())
	for _, tool := range w.Tools.Tools() {
		if tool.ReadOnly {
			reviewer.offer(tool)
		}
	}
	reviewer.use = func(ctx context.Context, tool *toolbox.Tool, arguments string) (toolbox.Result, error) {
		w.Progress.Tell("the reviewer calls %s", tool.Name)
		result, err := tool.Call(ctx, []byte(arguments))
		if err != nil {
			result = toolbox.Result{Text: err.Error(), IsError: true}
		}
		return result, nil
	}
	reply, err := reviewer.answer(ctx)
	if errors.Is(err, errTooManyCalls) {
		return "", plan.Refuse(plan.ModelUnavailable, "", "The plan was not stored, since it has no verdict: %v. "+
			"Raise max_tool_calls, or leave the review model out.", err)
	}
	if err != nil {
		return "", err
	}
	return text.Clip(readReview(reply), 4*excerptBytes), nil
}

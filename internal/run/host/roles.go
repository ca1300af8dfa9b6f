package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/validate"
)

// This file is the host as the planner, the replanner and the writer of the answer.

// Plan has the host store a plan for a draft, and returns its id.
func (w *Worker) Plan(ctx context.Context, draft plan.Draft) (_ string, err error) {
	if w.written == "" {
		w.written, err = w.writePlan(ctx, draft)
	}
	if err != nil || w.PlanReviewer == "" {
		return w.written, err
	}
	err = w.reviewPlan(ctx, w.written)
	if _, isOutage := errors.AsType[*run.Outage](err); err != nil && !isOutage {
		err = fmt.Errorf("plan %s is stored, and has had no review: %w\nTo go on: %s", w.written, err,
			advice.Resume(w.written, []string{"--host"}))
	}
	return w.written, err
}

func (w *Worker) writePlan(ctx context.Context, draft plan.Draft) (string, error) {
	t, err := w.newTask(ctx, launch.Plan, "")
	if err != nil {
		return "", err
	}
	t.writes["create_plan"] = func(ctx context.Context, args object, call caller) (object, error) {
		if t.planID != "" {
			return nil, notYours("Plan " + t.planID + " is already stored.")
		}
		// What the user asked for is not the host's to reword or leave out.
		args = args.without("start").with("goal", draft.Goal)
		if draft.Constraints != "" {
			args = args.with("constraints", draft.Constraints)
		}
		if draft.Approval {
			args = args.with("approval", true)
		}
		reply, err := call(args)
		if err != nil || reply["plan_id"] == nil {
			return reply, err
		}
		t.writes["update_plan"] = t.revise
		if err := json.Unmarshal(reply["plan_id"], &t.planID); err != nil {
			return nil, err
		}
		return reply.thenSay(afterPlan), t.engine().NoteTask(ctx, t.planID, draft) // this start may revise it
	}
	facts := object{}.with("task", draft.Goal).with("constraints", draft.Constraints).
		with("max_steps", w.app.Engine.MaxSteps).with("max_total_steps", w.app.Engine.MaxTotalSteps).
		with("checks", w.app.Engine.Checks.Names(w.app.Engine.Place))
	end, err := w.start(ctx, t, prompt(writePlan+"\n\n"+prompts.Guidance(), t.withRules(ctx, facts)))
	if t.planID != "" {
		w.Progress.Tell("plan %s", t.planID)
		return t.planID, nil // after an interruption the run stops next, and says how to go on
	}
	if err == nil {
		err = w.undone(ctx, end, "storing a plan")
	}
	return "", err
}

// Revise has the host look at the plan again for a reason, and reports whether it changed it.
func (w *Worker) Revise(ctx context.Context, planID string, why run.Trigger) (bool, error) {
	if w.revisions.Load() <= 0 {
		w.Progress.Tell("not replanning, as the run allows no more revisions")
		return false, nil
	}
	t, err := w.newTask(ctx, launch.Replan, planID)
	if err != nil {
		return false, err
	}
	shown, err := t.call(ctx, "get_plan", object{}.with("plan_id", planID))
	if err != nil {
		return false, err
	}
	shown = t.withRules(ctx, shown.without("next").with("reason", why.String()))
	if why.Evidence != "" {
		shown = shown.with("failure", why.Evidence)
	}
	var notes []plan.Message
	err = t.engine().View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if notes = p.UnreadNotes(); len(notes) > 0 {
			shown = shown.with("unread_notes", notes)
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	end, err := w.start(ctx, t, prompt(revisePlan, shown))
	if err == nil && !t.revised {
		if err = w.checkHealth(ctx, end); err == nil {
			w.Progress.Tell("the plan stays as it is: %s", w.describe(end, "revising it"))
		}
	}
	if heard := t.revised || end.Exit == "" && !end.TimedOut; err == nil && heard && len(notes) > 0 {
		err = t.engine().MarkDelivered(ctx, planID, t.agent, notes[len(notes)-1].Seq, "")
	}
	return t.revised, err
}

// Answer has the host write the answer of a plan that has no step left, and returns it.
func (w *Worker) Answer(ctx context.Context, planID string) (answer string, err error) {
	t, err := w.newTask(ctx, launch.Answer, planID)
	if err != nil {
		return "", err
	}
	t.writes = map[string]rule{"aggregate": func(_ context.Context, args object, call caller) (object, error) {
		args = args.without("auto")
		asked, err := validate.Aggregate(args.json())
		if err != nil {
			return nil, err
		} else if asked.PlanID != planID {
			return nil, notYours("Your work is the answer of plan " + planID + ", and no other.")
		}
		if asked.Answer == "" {
			return call(args)
		}
		answer = asked.Answer
		t.end()
		return object{}.with("plan_id", planID).thenSay(afterAnswer), nil
	}}
	results, err := t.call(ctx, "aggregate", object{}.with("plan_id", planID))
	if err != nil {
		return "", err
	}
	w.Progress.Tell("writing the answer")
	end, err := w.start(ctx, t, prompt(writeAnswer, results))
	if answer != "" || err != nil {
		return answer, err
	}
	return "", w.undone(ctx, end, "storing the answer")
}

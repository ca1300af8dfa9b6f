package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/validate"
)

// This file is the host as the planner, the replanner and the writer of the answer.

// taskOn makes a task in the folder where the plan's checks run, or else in the working folder.
func (h *Host) taskOn(ctx context.Context, planID, agent string) (*task, error) {
	dir := h.app.Engine.Place.Dir
	if planID != "" {
		err := h.app.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
			dir = p.Dir
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	working, _ := os.Getwd() // if it is gone, Stat says so
	dir = cmp.Or(dir, working)
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%s cannot be started in the plan's folder: %w", h.title, err)
	}
	return h.newTask(planID, dir, agent), nil
}

// Plan has the host store a plan for a draft, and returns its id.
func (h *Host) Plan(ctx context.Context, draft plan.Draft) (string, error) {
	t, err := h.taskOn(ctx, "", run.NewAgent())
	if err != nil {
		return "", err
	}
	t.writes["create_plan"] = func(_ context.Context, args object, call caller) (object, error) {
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
		return reply.thenSay(afterPlan), json.Unmarshal(reply["plan_id"], &t.planID)
	}
	facts := object{}.with("task", draft.Goal).with("constraints", draft.Constraints).
		with("max_steps", h.app.Engine.MaxSteps).with("max_total_steps", h.app.Engine.MaxTotalSteps).
		with("checks", h.app.Engine.Checks.Names(h.app.Engine.Place))
	end, err := h.start(ctx, t, prompt(writePlan+"\n\n"+prompts.Guidance(), h.withRules(ctx, t, facts)), h.Timeout)
	if t.planID != "" {
		h.tell("plan %s", t.planID)
		return t.planID, nil // after an interruption the run stops next, and says how to go on
	}
	if err == nil {
		err = h.undone(ctx, t, end, "storing a plan")
	}
	return "", err
}

// Revise has the host look at the plan again for a reason, and reports whether it changed it.
func (h *Host) Revise(ctx context.Context, planID string, why run.Trigger) (bool, error) {
	if h.Revisions == 0 {
		h.tell("not replanning, as the run allows no more revisions")
		return false, nil
	}
	t, err := h.taskOn(ctx, planID, run.NewAgent())
	if err != nil {
		return false, err
	}
	shown, err := t.call(ctx, "get_plan", object{}.with("plan_id", planID))
	if err != nil {
		return false, err
	}
	shown = h.withRules(ctx, t, shown.without("next").with("reason", why.String()))
	if why.Evidence != "" {
		shown = shown.with("failure", why.Evidence)
	}
	end, err := h.start(ctx, t, prompt(revisePlan, shown), h.Timeout)
	if err != nil || t.revised {
		return t.revised, err
	}
	if err := h.checkHealth(ctx, t, end); err != nil {
		return false, err
	}
	h.tell("the plan stays as it is: %s", h.describe(end, "revising it"))
	return false, nil
}

// Answer has the host write the answer of a plan that has no step left, and returns it.
func (h *Host) Answer(ctx context.Context, planID string) (answer string, err error) {
	t, err := h.taskOn(ctx, planID, run.NewAgent())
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
		return object{}.with("plan_id", planID).thenSay(afterAnswer), nil
	}}
	results, err := t.call(ctx, "aggregate", object{}.with("plan_id", planID))
	if err != nil {
		return "", err
	}
	h.tell("writing the answer")
	end, err := h.start(ctx, t, prompt(writeAnswer, results), h.Timeout)
	if answer != "" || err != nil {
		return answer, err
	}
	return "", h.undone(ctx, t, end, "storing the answer")
}

// Vet refuses nothing: the tools that a step names are the host's own.
func (h *Host) Vet(plan.Spec, string) plan.Refusal { return nil }

// Probe is never called, since a host that is out of order stops the run.
func (h *Host) Probe(context.Context) error { return nil }

package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
	"github.com/planstep/planstep/validate"
)

var updatePlan = tool{
	name: "update_plan",
	description: "Revise a plan, all or nothing: plan_id, explanation, changes. reopen also resets steps downstream. " +
		"Or, with no create_plan, keep a simple to-do list (cap 20 by default): send it whole as plan each time; " +
		"cancelled drops an item; undoing one needs explanation.",
	handle: (*call).updatePlan,
}

type updateReply struct {
	head
	// Created is true if a checklist started a new plan.
	Created  bool   `json:"created,omitempty"`
	Checking bool   `json:"checking,omitempty"`
	Rules    string `json:"rules,omitempty"`
	plan.Effect
	Placed []plan.Placement `json:"placed,omitempty"`
	Ready  []string         `json:"ready,omitempty"`
	foot
}

func (c *call) updatePlan(ctx context.Context, raw json.RawMessage) ([]byte, error) {
	args, err := validate.UpdatePlan(raw)
	c.actAs(args.PlanID, args.Agent)
	if err != nil {
		return nil, err
	}
	var revised engine.Revised
	if len(args.Items) > 0 {
		err = c.withPlanApproval(ctx, func() (err error) {
			revised, err = c.Engine.Checklist(ctx, args.PlanID, args.Checklist())
			c.planID = cmp.Or(args.PlanID, revised.PlanID)
			return err
		})
	} else {
		revised, err = c.Engine.Update(ctx, args.PlanID, args.Update)
	}
	if err != nil {
		return nil, err
	}
	sentence := advice.KeepChecklist(revised.Started, revised.State.Closed())
	if len(args.Items) == 0 {
		sentence = c.advise(ctx, engine.Turn{Overview: revised.Overview, Agent: revised.Agent})
	} else if revised.Checking {
		sentence = advice.WaitToClose
	} else if revised.PlanHeld {
		sentence = c.awaitChecklist(ctx, revised.PlanID)
	} else if !revised.Started && len(revised.Added)+len(revised.Skipped) > 0 {
		sentence = advice.ChecklistIDs + sentence
	}
	var warnings []string
	if revised.Started {
		warnings = c.Engine.ChecklistWarnings(ctx, revised.PlanID, args.Checklist())
	}
	found := revised.Caused
	if len(args.Items) > 0 && revised.State == plan.StatePartial {
		// The list is stored, so failing to read the findings must not look like a refusal.
		found, _ = c.Engine.Findings(ctx, revised.PlanID)
	}
	warnings = append(warnings, findingWarnings(revised.PlanID, revised.State, found)...)
	if held := revised.Effect.Held; held != nil {
		warnings = append(warnings, fmt.Sprintf("This change loosens a gate, so a person must now approve: %s.",
			text.List(held)))
	}
	if revised.Repeated && len(args.Items) == 0 {
		warnings = append(warnings, "This call repeats the latest update, so nothing changed; to apply it anew, give "+
			"another explanation.")
	}
	start := c.headOfWrite(ctx, revised.Overview, string(text.JSON([]any{args.Update, args.Items})), revised.Repeated)
	return paging.Fit(c.room(), func(cut *paging.Cutter) any {
		reply := updateReply{head: start, Created: revised.Started, Effect: revised.Effect}
		reply.Checking, reply.Rules = revised.Checking, revised.Rules
		for name, ids := range map[string]*[]string{
			"added": &reply.Added, "edited": &reply.Edited, "skipped": &reply.Skipped,
			"reopened": &reply.Reopened, "released": &reply.Released, "held": &reply.Held,
		} {
			*ids = paging.CutList(cut, name, *ids, inHistory)
		}
		for _, placed := range paging.CutList(cut, "placed", revised.Placed, inSteps) {
			placed.WaitsFor = paging.CutList(cut, "waits_for", placed.WaitsFor, inSteps)
			placed.AwaitedBy = paging.CutList(cut, "awaited_by", placed.AwaitedBy, inSteps)
			reply.Placed = append(reply.Placed, placed)
		}
		reply.Ready = paging.CutList(cut, "ready", revised.Ready, inSteps)
		reply.foot = cutFoot(cut, sentence, warnings, paging.Cursor{})
		return reply
	}), nil
}

package tools

import (
	"context"
	"encoding/json"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/tools/paging"
	"github.com/planstep/planstep/validate"
)

var createPlan = tool{
	name: "create_plan",
	description: "Store a plan for a task of 3+ steps; you do the work, it enforces the order. " +
		"Cap 20 a level by default: group more into phases with parent. " +
		"Not for a one-step task or open-ended debugging. start: true also takes the first step.",
	handle: (*call).createPlan,
}

type createReply struct {
	head
	Repeated bool          `json:"repeated,omitempty"`
	Rules    string        `json:"rules,omitempty"`
	Ready    []string      `json:"ready,omitempty"`
	Steps    []writtenStep `json:"steps,omitempty"`
	Step     *brief        `json:"step,omitempty"`
	foot
}

func (c *call) createPlan(ctx context.Context, raw json.RawMessage) ([]byte, error) {
	args, err := validate.CreatePlan(raw)
	c.agent = args.Agent
	if err != nil {
		return nil, append(plan.Problems(err), plan.Problems(c.Engine.Vet(args.Draft))...)
	}
	if args.File != "" {
		return c.planFromFile(ctx, args)
	}
	if args.Template != "" {
		return c.planFromTemplate(ctx, args)
	}
	if args.Problem != "" {
		return c.planFromProblem(ctx, args)
	}
	if len(args.Steps) == 0 {
		return c.planFromGoal(ctx, args)
	}
	created, err := c.Engine.Create(ctx, args)
	if err != nil {
		return nil, err
	}
	return c.createReply(ctx, created, nil), nil
}

func (c *call) createReply(ctx context.Context, created engine.Created, written []writtenStep) []byte {
	sentence := c.advise(ctx, created.Turn)
	start := c.headOfRead(ctx, created.Overview) // only a repeat finds a plan with messages
	return paging.Fit(c.room(), func(cut *paging.Cutter) any {
		reply := createReply{
			head: start, Repeated: created.Repeated, Rules: created.Rules,
			Ready: paging.CutList(cut, "ready", created.Ready, inSteps), Steps: cutWrittenSteps(cut, written),
			Step: cutBrief(cut, created.Next),
		}
		reply.foot = cutFoot(cut, sentence, created.Warnings, paging.Cursor{})
		return reply
	})
}

func stepsRequired() error {
	return plan.Refuse(plan.StepsRequired, "steps", "No planning model is configured, so write the steps yourself and "+
		"call create_plan again with goal and steps.\n\n%s", prompts.Guidance())
}

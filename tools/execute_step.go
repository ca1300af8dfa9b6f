package tools

import (
	"context"
	"encoding/json"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
	"github.com/planstep/planstep/validate"
)

var executeStep = tool{
	name: "execute_step",
	description: "Without status: take a step (step_id, else the next) and get its brief and inputs. " +
		"With step_id, status and result: report it and get the next step. " +
		"In a long step, save notes with status in_progress before your context runs out.",
	handle: (*call).executeStep,
}

type executeReply struct {
	head
	Repeated    bool         `json:"repeated,omitempty"`
	Checking    bool         `json:"checking,omitempty"`
	Verified    bool         `json:"verified,omitempty"`
	Outcome     *outcome     `json:"outcome,omitempty"`
	Replan      *plan.Replan `json:"replan,omitempty"`
	Goal        string       `json:"goal,omitempty"`
	Constraints string       `json:"constraints,omitempty"`
	Step        *brief       `json:"step,omitempty"`
	Ready       []string     `json:"ready,omitempty"`
	foot
}

func (c *call) executeStep(ctx context.Context, raw json.RawMessage) ([]byte, error) {
	args, err := validate.ExecuteStep(raw)
	c.planID, c.agent = args.PlanID, args.Agent
	if err != nil {
		return nil, err
	}
	if args.Auto {
		return c.executeByModel(ctx, args)
	}
	move := c.report
	if args.Status == "" {
		move = c.take
	}
	turn, err := move(ctx, args)
	if err != nil {
		return nil, err
	}
	sentence := c.advise(ctx, turn)
	start := c.headOfTurn(ctx, turn, args.Report)
	return paging.Fit(c.room(), func(cut *paging.Cutter) any { return cutExecuteReply(cut, start, turn, sentence) }), nil
}

func cutExecuteReply(c *paging.Cutter, start head, turn engine.Turn, sentence string) executeReply {
	reply := executeReply{
		head: start, Repeated: turn.Repeated, Checking: turn.Checking, Verified: turn.Verified,
		Goal: c.Own().Text(turn.Goal, inCharter), Constraints: c.Own().Text(turn.Constraints, inCharter),
		Step: cutBrief(c, turn.Next),
	}
	if turn.Next == nil && !turn.Checking && !turn.Noted {
		reply.Ready = paging.CutList(c, "ready", turn.Ready, inSteps)
	}
	if turn.Replan != nil {
		reply.Replan = &plan.Replan{Trigger: turn.Replan.Trigger, StepID: turn.Replan.StepID}
		for _, s := range paging.CutList(c, "downstream", turn.Replan.Downstream, inSteps) {
			reply.Replan.Downstream = append(reply.Replan.Downstream,
				plan.StepRef{ID: s.ID, Title: c.Text(s.Title, inStep(s.ID))})
		}
	}
	reply.foot = cutFoot(c, sentence, nil, paging.Cursor{})
	return reply
}

// advise writes a reply's next sentence.
func (c *call) advise(ctx context.Context, turn engine.Turn) string {
	if turn.Checking {
		return advice.WaitForChecks
	}
	t := advice.Turn{
		Situation: advice.In(turn.Situation(turn.Agent)), AskedApproval: turn.Status == plan.NeedsApproval,
		WhereToDecide: c.announceHold(ctx, turn.Overview),
	}
	if turn.Next != nil {
		t.InHand = adviceOn(turn.Next)
	} else if turn.Noted {
		return advice.GoOnAfterNote
	}
	if turn.Status == plan.NeedsInput {
		t.AskedQuestion = turn.Reported
	}
	if turn.Replan != nil {
		t.ReplanAfter = turn.Replan.StepID
	}
	return t.Next()
}

func adviceOn(step *plan.Brief) *advice.InHand {
	return &advice.InHand{
		StepID: step.ID, SumsUp: step.SumsUp,
		NeedsEvidence: step.DoneWhen != "", NeedsOutput: step.OutputSchema != nil || step.Call != nil,
	}
}

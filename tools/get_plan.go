package tools

import (
	"context"
	"encoding/json"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
	"github.com/planstep/planstep/validate"
)

var getPlan = tool{
	name: "get_plan",
	description: "Read a plan, one step or the history. With no arguments, find your open plan and the step in hand " +
		"after losing context.",
	readOnly: true,
	handle:   (*call).getPlan,
}

type getReply struct {
	head
	Current     []*brief            `json:"current,omitempty"`
	Counts      map[plan.Status]int `json:"counts,omitempty"`
	Goal        string              `json:"goal,omitempty"`
	Constraints string              `json:"constraints,omitempty"`
	Answer      string              `json:"answer,omitempty"`
	Ready       []string            `json:"ready,omitempty"`
	Steps       items               `json:"steps,omitempty"`
	Step        *wholeStep          `json:"step,omitempty"`
	Events      items               `json:"events,omitempty"`
	surroundings
	foot
}

type stepLine struct {
	ID           string            `json:"id"`
	Parent       string            `json:"parent,omitempty"`
	Title        string            `json:"title"`
	Status       plan.Status       `json:"status"`
	DependsOn    []string          `json:"depends_on"`
	Agent        string            `json:"agent,omitempty"`
	FailureCount int               `json:"failure_count,omitempty"`
	More         map[string]string `json:"more,omitempty"`
}

func (c *call) getPlan(ctx context.Context, raw json.RawMessage) (reply []byte, err error) {
	args, err := validate.GetPlan(raw)
	c.planID, c.agent = args.PlanID, args.Agent
	if err != nil {
		return nil, err
	}
	from, err := paging.ParseCursor(args.Cursor, paging.InList, paging.InTexts, paging.InEvent, paging.InPlans)
	if err != nil {
		return nil, err
	}
	var around surroundings
	if args.PlanID == "" {
		if args.PlanID, around, err = c.findPlan(ctx, args, from); err != nil {
			return nil, err
		}
		if args.PlanID == "" {
			return c.listPlans(ctx, args, from)
		}
	}
	var left map[string]plan.FileList
	if args.StepID == "" && !args.History && from.Kind == "" {
		left = c.Engine.LeftChanged(ctx, args.PlanID, args.Agent, mostBriefs)
	}
	err = c.Engine.ViewAs(ctx, args.PlanID, args.Agent, func(p *plan.Plan, reader plan.Call) (err error) {
		if around.found {
			around.Rules = c.Engine.DescribeRules(p)
		}
		r := planView{Plan: p, overview: p.Overview(reader.Now), start: headIn(p, reader), agent: reader.Agent}
		reply, err = r.page(args, from, around, left)
		return err
	})
	return reply, err
}

// planView is a plan at one moment, as one agent reads it.
type planView struct {
	*plan.Plan
	overview plan.Overview
	// start begins each reply to the agent that reads.
	start head
	agent string
	// held is set for a reply that has the briefs of the steps in hand.
	held inHand
}

func (r planView) page(
	args validate.GetArgs, from paging.Cursor, around surroundings, left map[string]plan.FileList,
) ([]byte, error) {
	var step *plan.Step
	if args.StepID != "" {
		var err error
		if step, err = r.Find(args.StepID); err != nil {
			return nil, err
		}
	}
	switch {
	case from.Kind == paging.InPlans, from.Kind == paging.InEvent && (from.Event < 1 || from.Event > r.Events):
		return nil, paging.BadCursor(args.Cursor)
	case from.Kind == paging.InEvent:
		return r.eventPage(from), nil
	case args.History && from.Kind != paging.InTexts:
		return r.historyPage(args.StepID, from.Offset), nil
	case step != nil && from.Kind == paging.InList:
		return nil, paging.BadCursor(args.Cursor)
	case step != nil:
		return r.stepPage(step, from.Offset), nil
	case from.Kind == paging.InTexts:
		return r.charterPage(from), nil
	}
	if from.Kind == "" {
		r.held.briefs, r.held.count = r.Current(r.agent, mostBriefs)
		for _, b := range r.held.briefs {
			if files, known := left[b.ID]; known {
				b.LeftChanged = files
			}
		}
	}
	page, whole := r.stepsPage(from.Offset, around)
	if !whole && around.found {
		return r.summaryPage(around), nil
	}
	return page, nil
}

// finish adds what every reply about the plan has.
func (r planView) finish(reply getReply, c *paging.Cutter, next paging.Cursor) getReply {
	earlier := reply.Messages
	reply.head = r.start
	reply.Messages = append(earlier, r.start.Messages...)
	reply.foot = cutFoot(c, r.advise(), nil, next)
	return reply
}

// stepsPage also reports whether it reaches the last step.
func (r planView) stepsPage(from int, around surroundings) (_ []byte, whole bool) {
	var charter plan.Charter
	var ready []string
	var heard []plan.Message
	if from == 0 {
		heard = r.heardOnPlan()
		charter, ready = r.Charter(), r.overview.Ready
	}
	encoded := paging.ListPage{
		From: from, Count: len(r.Steps),
		Item: func(i int, c *paging.Cutter) any {
			s, rest := r.Steps[i], inStep(r.Steps[i].ID)
			line := stepLine{
				ID: s.ID, Parent: s.Parent, Title: c.Text(r.Spec(s).Title, rest), Status: s.Status,
				DependsOn: paging.CutList(c, "depends_on", s.DependsOn, rest), Agent: r.agentOf(s), FailureCount: s.FailureCount,
			}
			line.More = c.More
			return line
		},
		Reply: func(c *paging.Cutter, page items, next paging.Cursor) any {
			whole = next.Kind == "" // as of the last call, which builds the reply
			return r.finish(getReply{
				Current: cutCurrent(c, r.held),
				head:    head{Inbox: plan.Inbox{Messages: cutMessages(c, heard, inHistory)}},
				Goal:    c.Text(charter.Goal, inCharter), Constraints: c.Text(charter.Constraints, inCharter),
				Answer: c.Text(charter.Answer, inCharter), Ready: paging.CutList(c, "ready", ready, inReady),
				Steps: page, surroundings: around.cut(c),
			}, c, next)
		},
	}.Encode()
	return encoded, whole
}

func (r planView) charterPage(from paging.Cursor) []byte {
	charter := r.Charter()
	return paging.TextPage(from, func(w *paging.Window, next paging.Cursor) any {
		return r.finish(getReply{Goal: w.Text(charter.Goal), Constraints: w.Text(charter.Constraints),
			Answer: w.Text(charter.Answer)}, paging.Uncut(), next)
	})
}

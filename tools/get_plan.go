package tools

import (
	"context"
	"encoding/json"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

var getPlan = tool{
	name:        "get_plan",
	description: "Read a plan, one step or the history. With no arguments, find your open plan and the step in hand after losing context.",
	readOnly:    true,
	handle:      (*call).getPlan,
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
	from, err := parseCursor(args.Cursor, inList, inTexts, inEvent, inPlans)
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
	err = c.Engine.ViewAs(ctx, args.PlanID, args.Agent, func(p *plan.Plan, reader plan.Call) (err error) {
		if around.found {
			around.Rules = c.Engine.DescribeRules(p)
		}
		reply, err = reading{Plan: p, overview: p.Overview(reader.Now), start: headIn(p, reader), agent: reader.Agent}.page(args, from, around)
		return err
	})
	return reply, err
}

// reading is a plan at one moment.
type reading struct {
	*plan.Plan
	overview plan.Overview
	// start begins each reply to the agent that reads.
	start head
	agent string
	// held is set for a reply that has the briefs of the steps in hand.
	held inHand
}

func (r reading) page(args validate.GetArgs, from cursor, around surroundings) ([]byte, error) {
	var step *plan.Step
	if args.StepID != "" {
		var err error
		if step, err = r.Find(args.StepID); err != nil {
			return nil, err
		}
	}
	switch {
	case from.kind == inPlans, from.kind == inEvent && (from.event < 1 || from.event > r.Events):
		return nil, badCursor(args.Cursor)
	case from.kind == inEvent:
		return r.eventPage(from), nil
	case args.History && from.kind != inTexts:
		return r.historyPage(args.StepID, from.offset), nil
	case step != nil && from.kind == inList:
		return nil, badCursor(args.Cursor)
	case step != nil:
		return r.stepPage(step, from.offset), nil
	case from.kind == inTexts:
		return r.charterPage(from), nil
	}
	if from.kind == "" {
		r.held.briefs, r.held.count = r.Current(r.agent, mostBriefs)
	}
	page, whole := r.stepsPage(from.offset, around)
	if !whole && around.found {
		return r.summaryPage(around), nil
	}
	return page, nil
}

// finish adds what every reply about the plan has.
func (r reading) finish(reply getReply, c *cutter, next cursor) getReply {
	earlier := reply.Messages
	reply.head = r.start
	reply.Messages = append(earlier, r.start.Messages...)
	reply.foot = c.foot(r.advise(), nil, next)
	return reply
}

// stepsPage also reports whether it reaches the last step.
func (r reading) stepsPage(from int, around surroundings) (_ []byte, whole bool) {
	var charter plan.Charter
	var ready []string
	var heard []plan.Message
	if from == 0 {
		heard = r.heardOnPlan()
		charter, ready = r.Charter(), r.overview.Ready
	}
	encoded := listPage{
		from: from, count: len(r.Steps),
		item: func(i int, c *cutter) any {
			s, rest := r.Steps[i], inStep(r.Steps[i].ID)
			line := stepLine{
				ID: s.ID, Parent: s.Parent, Title: c.text(r.Spec(s).Title, rest), Status: s.Status,
				DependsOn: cutList(c, "depends_on", s.DependsOn, rest), Agent: r.agentOf(s), FailureCount: s.FailureCount,
			}
			line.More = c.more
			return line
		},
		reply: func(c *cutter, page items, next cursor) any {
			whole = next.kind == "" // as of the last call, which builds the reply
			return r.finish(getReply{
				Current: c.current(r.held),
				head:    head{Inbox: plan.Inbox{Messages: c.messages(heard, inHistory)}},
				Goal:    c.text(charter.Goal, inCharter), Constraints: c.text(charter.Constraints, inCharter),
				Answer: c.text(charter.Answer, inCharter), Ready: cutList(c, "ready", ready, inReady),
				Steps: page, surroundings: around.cut(c),
			}, c, next)
		},
	}.encode()
	return encoded, whole
}

func (r reading) charterPage(from cursor) []byte {
	charter := r.Charter()
	return textPage(from, func(w *window, next cursor) any {
		return r.finish(getReply{Goal: w.text(charter.Goal), Constraints: w.text(charter.Constraints), Answer: w.text(charter.Answer)}, uncut(), next)
	})
}

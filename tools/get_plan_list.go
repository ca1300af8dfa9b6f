package tools

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile/template"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
	"github.com/planstep/planstep/validate"
)

// surroundings is what a caller that named no plan is told beside it.
type surroundings struct {
	Plans []planLine `json:"plans,omitempty"`
	// PlansCursor continues Plans where a plan's own steps come first.
	PlansCursor string `json:"plans_cursor,omitempty"`
	// Checks are the names of the commands that a step's checks may use.
	Checks []string `json:"checks,omitempty"`
	// Rules says what closing the plan that was found, or else a new one, will take.
	Rules string `json:"rules,omitempty"`
	// Templates are those that create_plan can start from.
	Templates []template.Summary `json:"templates,omitempty"`
	// found is true on the first page of a plan that the caller did not name.
	found bool
}

func (s surroundings) cut(c *paging.Cutter) surroundings {
	s.Plans = paging.CutList(c, "plans", s.Plans, "get_plan with cursor "+paging.Cursor{Kind: paging.InPlans}.String())
	s.Checks = paging.CutList(c, "checks", s.Checks, "the configuration")
	s.Templates = paging.CutList(c, "templates", briefly(s.Templates), "planstep new")
	return s
}

// briefly keeps a long list of templates to a third of a reply, by giving the later ones only their names.
func briefly(templates []template.Summary) (brief []template.Summary) {
	room := paging.MaxReply / 3
	for _, t := range templates {
		if room -= len(text.JSON(t)); room < 0 {
			t = template.Summary{Name: text.Clip(t.Name, 60)}
		}
		brief = append(brief, t)
	}
	return brief
}

type planLine struct {
	PlanID    string     `json:"plan_id"`
	Goal      string     `json:"goal"`
	State     plan.State `json:"state"`
	Done      int        `json:"done"`
	Total     int        `json:"total"`
	Skipped   int        `json:"skips,omitempty"`
	Workspace string     `json:"workspace,omitempty"`
	Updated   time.Time  `json:"updated"`
}

func planLines(headers []plan.Header) []planLine {
	var lines []planLine
	for _, h := range headers {
		lines = append(lines, planLine{
			PlanID: h.ID, Goal: h.Headline, State: h.State, Done: h.Done, Total: h.Total, Skipped: h.Skipped,
			Workspace: text.Clip(h.Workspace, 300), Updated: h.Updated.Truncate(time.Second),
		})
	}
	return lines
}

// findPlan returns the id of this workspace's one open plan, if the call is about it.
func (c *call) findPlan(
	ctx context.Context, args validate.GetArgs, from paging.Cursor,
) (id string, around surroundings, err error) {
	const others = 5
	place := c.Engine.Place
	if from.Kind == paging.InPlans {
		return "", around, nil
	}
	if args.Query == "" {
		headers, found, err := c.Engine.OnlyOpenPlan(ctx, others+1)
		if err != nil {
			return "", around, err
		}
		if found {
			if from.Kind == "" {
				around = surroundings{Plans: planLines(headers[1:min(len(headers), others+1)]),
					Checks: c.Engine.Checks.Names(place)}
				around.Templates = c.Templates().List()
			}
			if around.found = from.Kind == ""; around.found && len(headers) > others+1 {
				around.PlansCursor = paging.Cursor{Kind: paging.InPlans, Offset: others + 1}.String()
			}
			return headers[0].ID, around, nil
		}
	}
	if args.StepID != "" || args.History || from.Kind != "" {
		err = plan.Refuse(plan.InvalidArguments, "plan_id",
			"It is needed, since this workspace has no single open plan. get_plan with no arguments lists the plans.")
	}
	return "", around, err
}

func (c *call) listPlans(ctx context.Context, args validate.GetArgs, from paging.Cursor) ([]byte, error) {
	const pageSize = 20
	headers, err := c.Engine.List(ctx, engine.Query{Text: args.Query, Skip: from.Offset, Limit: pageSize + 1})
	if err != nil {
		return nil, err
	}
	sentence := advice.ChoosePlan
	if len(headers) == 0 {
		sentence = advice.MakePlan
	}
	checks := c.Engine.Checks.Names(c.Engine.Place)
	var templates []template.Summary
	var rules string
	if from.Offset == 0 && args.Query == "" {
		templates, rules = c.Templates().List(), c.Engine.DescribeRules(nil)
	}
	page := func(count int) []byte {
		var next paging.Cursor
		if count < len(headers) {
			next = paging.Cursor{Kind: paging.InPlans, Offset: from.Offset + count}
		}
		cut := &paging.Cutter{TextBytes: paging.MaxReply, ListItems: 50}
		around := surroundings{Plans: planLines(headers[:count]), Checks: checks, Rules: rules, Templates: templates}
		reply := getReply{surroundings: around.cut(cut)}
		reply.foot = cutFoot(cut, sentence, nil, next)
		if next.Kind != "" {
			reply.Next = advice.WithClause(sentence, advice.ListMorePlans)
		}
		return text.JSON(reply)
	}
	most := min(len(headers), pageSize)
	return page(paging.Largest(min(most, 1), most,
		func(count int) bool { return len(page(count)) <= paging.MaxReply })), nil
}

package tools

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
	"github.com/planstep/planstep/validate"
)

var aggregate = tool{
	name:        "aggregate",
	description: "Get the results of a finished plan, or with answer store the final answer and close it.",
	handle:      (*call).aggregate,
}

type aggregateReply struct {
	head
	Repeated    bool   `json:"repeated,omitempty"`
	Verified    bool   `json:"verified,omitempty"`
	Goal        string `json:"goal,omitempty"`
	Constraints string `json:"constraints,omitempty"`
	Answer      string `json:"answer,omitempty"`
	Results     items  `json:"results,omitempty"`
	Unfinished  items  `json:"unfinished,omitempty"`
	Skipped     items  `json:"skipped,omitempty"`
	foot
}

type stepResult struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Result   string          `json:"result,omitempty"`
	Evidence string          `json:"evidence,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Verified bool            `json:"verified,omitempty"`
	// Checked says where its checks ran.
	Checked string `json:"checked,omitempty"`
}

// missingResult is a step that is unfinished or skipped.
type missingResult struct {
	ID     string      `json:"id"`
	Title  string      `json:"title"`
	Status plan.Status `json:"status"`
	Reason string      `json:"reason,omitempty"`
	// Gates are those that a skipped step never passed.
	Gates []string `json:"gates,omitempty"`
}

func (c *call) aggregate(ctx context.Context, raw json.RawMessage) (reply []byte, err error) {
	args, err := validate.Aggregate(raw)
	c.actAs(args.PlanID, args.Agent)
	if err != nil {
		return nil, err
	}
	if args.Auto {
		return c.aggregateByModel(ctx, args)
	}
	if args.Answer != "" {
		return c.storeAnswer(ctx, args)
	}
	from, err := paging.ParseCursor(args.Cursor, paging.InList)
	if err != nil {
		return nil, err
	}
	var found plan.Findings
	if from.Offset == 0 {
		if found, err = c.Engine.Findings(ctx, args.PlanID); err != nil {
			return nil, err
		}
	}
	err = c.Engine.ViewAs(ctx, args.PlanID, args.Agent, func(p *plan.Plan, reader plan.Call) error {
		if err := p.Aggregable(reader.Now, args.Partial); err != nil {
			return err
		}
		reply = resultsPage(p, reader, found, from.Offset)
		return nil
	})
	return reply, err
}

func (c *call) storeAnswer(ctx context.Context, args validate.AggregateArgs) ([]byte, error) {
	var overview plan.Overview
	var repeated bool
	err := c.withPlanApproval(ctx, func() (err error) {
		overview, repeated, err = c.Engine.TryAnswer(ctx, args.PlanID, args.Answer, args.Partial)
		return err
	})
	if errors.Is(err, jobs.ErrRunning) {
		return stillWorking(c.headOfRead(ctx, overview), advice.WaitToClose), nil
	} else if err != nil {
		return nil, err
	}
	// The answer is stored, so failing to read the plan again must not look like a refusal.
	found, _ := c.Engine.Findings(ctx, args.PlanID)
	var verified bool
	_ = c.Engine.View(ctx, args.PlanID, func(p *plan.Plan, _ time.Time) error {
		verified = p.ClosedVerified()
		return nil
	})
	warnings := findingWarnings(args.PlanID, overview.State, found)
	start := c.headOfWrite(ctx, overview, args.Answer, repeated)
	return paging.Fit(paging.MaxReply, func(cut *paging.Cutter) any {
		return aggregateReply{head: start, Repeated: repeated, Verified: verified,
			foot: cutFoot(cut, advice.GiveAnswer, warnings, paging.Cursor{})}
	}), nil
}

func resultsPage(p *plan.Plan, reader plan.Call, found plan.Findings, from int) []byte {
	start, now := headIn(p, reader), reader.Now
	// One sequence runs through the three lists, so one cursor continues it.
	section := func(s *plan.Step) int {
		return map[plan.Status]int{plan.Completed: -1, plan.Skipped: 1}[s.Status]
	}
	steps := p.InOrder()
	slices.SortStableFunc(steps, func(a, b *plan.Step) int { return section(a) - section(b) })
	sentence := advice.WriteAnswer(p.Done < p.Total)
	if o := p.Overview(now); p.State.Closed() || o.PlanHeld || o.CheckFailed || o.FilesDenied || o.Reopened {
		sentence = advice.In(o.Situation("")).Next()
	}
	var charter plan.Charter
	var warnings []string
	if from == 0 {
		charter, warnings = p.Charter(), findingWarnings(p.ID, p.State, found)
	}
	return paging.ListPage{
		From: from, Count: len(steps),
		Item: func(i int, c *paging.Cutter) any { return cutResult(c, p, steps[i]) },
		Reply: func(c *paging.Cutter, page items, next paging.Cursor) any {
			reply := aggregateReply{
				head: start, Goal: c.Text(charter.Goal, inCharter),
				Constraints: c.Text(charter.Constraints, inCharter), Answer: c.Text(charter.Answer, inCharter),
			}
			lists := []*items{&reply.Results, &reply.Unfinished, &reply.Skipped}
			for i, item := range page {
				list := lists[section(steps[from+i])+1]
				*list = append(*list, item)
			}
			reply.foot = cutFoot(c, sentence, warnings, next)
			return reply
		},
	}.Encode()
}

func cutResult(c *paging.Cutter, p *plan.Plan, s *plan.Step) any {
	rest := inStep(s.ID)
	title, work := c.Text(p.Spec(s).Title, rest), p.Work(s)
	if s.Status == plan.Completed {
		return stepResult{
			ID: s.ID, Title: title, Result: c.Text(work.Result, rest), Evidence: c.Text(work.Evidence, rest),
			Output: c.JSON(work.Output, rest), Verified: work.Verified, Checked: c.Text(whereChecked(work), rest),
		}
	}
	missing := missingResult{ID: s.ID, Title: title, Status: s.Status}
	unmet := slices.DeleteFunc(slices.Clone(s.DependsOn),
		func(id string) bool { return p.Step(id).Status == plan.Completed })
	switch {
	case s.Status == plan.Skipped:
		missing.Reason, missing.Gates = work.Explanation, p.Gates(s)
	case s.Status == plan.NeedsApproval:
		missing.Reason = strings.TrimSpace("It is not approved. " + work.HoldReason())
	case s.Status == plan.NeedsInput && len(work.Questions) > 0:
		missing.Reason = "It waits for an answer to: " + work.Questions[len(work.Questions)-1].Question
	case s.Status == plan.InProgress:
		missing.Reason = "It was taken, and has not been reported."
	case len(work.Failures) > 0 && (s.Status == plan.Blocked || s.FailureCount > 0):
		missing.Reason = work.Failures[len(work.Failures)-1].Result
	case len(unmet) > 0:
		missing.Reason = "It waits for " + text.List(unmet) + "."
	default:
		missing.Reason = "It has not been taken."
	}
	missing.Reason = c.Text(missing.Reason, rest)
	return missing
}

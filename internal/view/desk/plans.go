package desk

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
)

const (
	defaultListed = 100
	// MostListed is the highest Limit.
	MostListed = 5000
)

// ListRequest asks for the caller's plans.
type ListRequest struct {
	Search string `json:"q"`
	Limit  Limit  `json:"limit"`
	// ClosedBefore, if set, keeps the closed plans that last changed before it.
	ClosedBefore time.Time `json:"closed_before"`
}

// Limit is how many plans to list. Zero is the default.
type Limit int

// UnmarshalJSON also takes the number in quotes, since a URL's query has only text.
func (l *Limit) UnmarshalJSON(sent []byte) error {
	n, err := strconv.Atoi(strings.Trim(string(sent), `"`))
	if err != nil || n < 1 || n > MostListed {
		return plan.Refuse(plan.InvalidArguments, "limit", "It must be a number from 1 to %d.", MostListed)
	}
	*l = Limit(n)
	return nil
}

// ListReply is the plans, and who is looking at them.
type ListReply struct {
	Caller    string           `json:"caller,omitempty"`
	Role      string           `json:"role"`
	Workspace string           `json:"workspace,omitempty"`
	Plans     []engine.Summary `json:"plans"`
	More      bool             `json:"more,omitempty"`
}

func (d Desk) list(ctx context.Context, request ListRequest) (ListReply, error) {
	query := engine.Query{
		Text: request.Search, Limit: cmp.Or(int(request.Limit), defaultListed), ClosedBefore: request.ClosedBefore,
	}
	plans, more, err := d.Engine.Summaries(ctx, query)
	who := d.Engine.Principal()
	return ListReply{
		Caller: who.Name, Role: who.Role.String(), Workspace: d.Engine.Place.Workspace, Plans: plans, More: more,
	}, err
}

// PlanRequest asks for a whole plan.
type PlanRequest struct {
	// Seen is the version that the caller has. The reply is null while the plan stays at it.
	Seen string `json:"seen"`
}

// PlanReply is a plan with all that the page needs to show it.
type PlanReply struct {
	*engine.WholePlan
	Version    string  `json:"version"`
	AnswerHTML string  `json:"answer_html,omitempty"`
	MayDecide  bool    `json:"may_decide"`
	Fields     []Field `json:"fields"`
}

func (d Desk) plan(ctx context.Context, planID string, request PlanRequest) (*PlanReply, error) {
	whole, err := d.Engine.WholePlan(ctx, planID, request.Seen)
	if err != nil || whole == nil {
		return nil, err
	}
	return &PlanReply{
		WholePlan: whole, Version: whole.Version, AnswerHTML: renderMarkdown(whole.Answer),
		MayDecide: d.Engine.Require(engine.Approver) == nil, Fields: stepFields(),
	}, nil
}

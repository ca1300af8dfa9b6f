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
	// Needs are those of all the caller's plans, whatever was searched for.
	Needs []engine.PlanNeed `json:"needs,omitempty"`
}

func (d Desk) list(ctx context.Context, request ListRequest) (ListReply, error) {
	query := engine.Query{
		Text: request.Search, Limit: cmp.Or(int(request.Limit), defaultListed), ClosedBefore: request.ClosedBefore,
	}
	plans, more, err := d.Engine.Summaries(ctx, query)
	if err != nil {
		return ListReply{}, err
	}
	needs, err := d.Engine.Needs(ctx)
	who := d.Engine.Principal()
	return ListReply{
		Caller: who.Name, Role: who.Role.String(), Workspace: d.Engine.Place.Workspace, Plans: plans, More: more,
		Needs: needs,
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
	// Formatted has the HTML of the constraints and of each open question, by their Markdown.
	Formatted map[string]string `json:"formatted"`
	// LongestMessage is how many bytes of a person's words an agent's reply holds.
	LongestMessage int `json:"longest_message"`
}

func (d Desk) plan(ctx context.Context, planID string, request PlanRequest) (*PlanReply, error) {
	whole, err := d.Engine.WholePlan(ctx, planID, request.Seen)
	if err != nil || whole == nil {
		return nil, err
	}
	return &PlanReply{
		WholePlan: whole, Version: whole.Version, AnswerHTML: renderMarkdown(whole.Answer),
		MayDecide: d.Engine.Require(engine.Approver) == nil, Fields: stepFields(),
		Formatted: formatted(whole), LongestMessage: plan.LongestWords,
	}, nil
}

// formatted leaves out long texts, which the page shows as typed, since it is done at each change of the plan.
func formatted(whole *engine.WholePlan) map[string]string {
	sources := []string{whole.Constraints}
	for _, id := range whole.Asking {
		if question := whole.Standing[id].Question; question != nil {
			sources = append(sources, question.Text)
		}
	}
	html, room := map[string]string{}, 16<<10
	for _, source := range sources {
		if source != "" && len(source) <= room {
			html[source], room = renderMarkdown(source), room-len(source)
		}
	}
	return html
}

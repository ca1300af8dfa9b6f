package engine

import (
	"context"
	"time"

	"github.com/planstep/planstep/plan"
)

// Summary is what a person's list shows of a plan.
type Summary struct {
	ID string `json:"plan_id"`
	// Goal is only the start of a long goal.
	Goal    string     `json:"goal"`
	State   plan.State `json:"state"`
	Done    int        `json:"done"`
	Total   int        `json:"total"`
	Skipped int        `json:"skips,omitempty"`
	Held    int        `json:"held,omitempty"`
	// Counting and CheckFailed are those of plan.Header.
	Counting    int       `json:"counting_findings,omitempty"`
	CheckFailed bool      `json:"check_failed,omitempty"`
	Revision    int       `json:"revision"`
	Workspace   string    `json:"workspace,omitempty"`
	Created     time.Time `json:"created"`
	Updated     time.Time `json:"updated"`
}

// Summaries is List for people. It also reports whether q.Limit left plans out.
func (e *Engine) Summaries(ctx context.Context, q Query) (summaries []Summary, more bool, err error) {
	limit := q.Limit
	if limit > 0 {
		q.Limit++
	}
	headers, err := e.List(ctx, q)
	if more = limit > 0 && len(headers) > limit; more {
		headers = headers[:limit]
	}
	summaries = make([]Summary, len(headers))
	for i, h := range headers {
		summaries[i] = summaryOf(h)
	}
	return summaries, more, err
}

func summaryOf(h plan.Header) Summary {
	return Summary{
		ID: h.ID, Goal: h.Headline, State: h.State, Done: h.Done, Total: h.Total, Skipped: h.Skipped, Held: h.Held,
		Counting: h.Counting, CheckFailed: h.CheckFailed,
		Revision: h.Revision, Workspace: h.Workspace, Created: h.Created, Updated: h.Updated,
	}
}

// ProgressText says how far the plan has come.
func (s Summary) ProgressText() string { return plan.ProgressText(s.Done, s.Total, s.Skipped) }

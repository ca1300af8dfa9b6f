package engine

import (
	"context"
	"fmt"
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

// Snapshot is a whole plan, and what can be done with it, at one moment.
type Snapshot struct {
	*plan.Document
	Done    int `json:"done"`
	Total   int `json:"total"`
	Skipped int `json:"skips,omitempty"`
	// CheckFailed is that of plan.Header.
	CheckFailed bool `json:"check_failed,omitempty"`
	// Summary is the plan's line in a list.
	Summary Summary `json:"-"`
	// Ready includes the steps in progress whose leases have expired.
	Ready []string `json:"ready,omitempty"`
	// Held are the steps that wait for a person, and PlanHeld says that the plan itself does.
	Held     []string `json:"held,omitempty"`
	PlanHeld bool     `json:"plan_held,omitempty"`
	// Asking are the steps that wait for a person's answer.
	Asking []string `json:"asking,omitempty"`
	// Messages are what people have said to the agents, oldest first.
	Messages []plan.Message `json:"messages,omitempty"`
	// Standing has an entry for each step.
	Standing map[string]Standing `json:"standing"`
	// Findings are all of the plan's, where a Document has only some.
	Findings plan.Findings `json:"findings,omitempty"`
	// Checks says how each check that has run stands. WhyPartial has the texts of a partial plan's findings that count.
	Checks     []CheckStanding `json:"check_standings,omitempty"`
	WhyPartial []string        `json:"why_partial,omitempty"`
	// Version changes whenever the rest does.
	Version string `json:"-"`
}

// Snapshot reads a plan, or returns nil if it is still at the version seen. That case reads none
// of its texts, and so is cheap enough to poll. Otherwise it reads those that changed since the last look.
// Snapshots share their lists, so a caller must not change them.
func (e *Engine) Snapshot(ctx context.Context, id, seen string) (*Snapshot, error) {
	var texts *source
	var latest *reading
	var now time.Time
	var s Snapshot
	err := e.read(ctx, func(t *txn) (err error) {
		var p *plan.Plan
		if p, texts, err = t.loadOwn(id); err != nil {
			return err
		}
		if now, err = t.Now(); err != nil {
			return err
		}
		o := p.Overview(now)
		s = Snapshot{Done: p.Done, Total: p.Total, Ready: o.Ready, Held: o.Held, PlanHeld: o.PlanHeld, Asking: o.Asking}
		s.Skipped, s.CheckFailed, s.Summary = p.Skipped, p.CheckFailed, summaryOf(p.Header)
		// A lease that expires makes a step ready without any write.
		s.Version = fmt.Sprintf("%s-%d-%d-%d", p.ID, p.Events, p.Updated.UnixMilli(), len(o.Ready))
		if s.Version != seen {
			latest = fetchReading(texts, e.followed.find(id))
		}
		return nil
	})
	if err != nil || latest == nil {
		return nil, err
	}
	err = latest.view(texts, func(p *plan.Plan) {
		s.Document, s.Messages, s.Standing, s.Checks = p.Document(), latest.messages, standings(p, now), latestRuns(p)
		if s.Findings = p.Findings(); p.State == plan.StatePartial {
			s.WhyPartial = s.Findings.Counting().Texts(10)
		}
	})
	if err != nil {
		return nil, err
	}
	e.followed.keep(latest)
	e.noteChanges(ctx, s.Checks)
	s.Findings = append(s.Findings, outdatedPasses(s.Checks)...)
	return &s, nil
}

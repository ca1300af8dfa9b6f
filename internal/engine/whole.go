package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/planstep/planstep/plan"
)

// WholePlan is a whole plan, and what can be done with it, at one moment.
type WholePlan struct {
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
	// FilesDenied says that a person has denied the change to protected files as they are.
	FilesDenied bool `json:"files_denied,omitempty"`
	// Refused are the steps whose reviewer a person can overrule, with an empty id for closing.
	Refused []string `json:"refused,omitempty"`
	// Asking are the steps that wait for a person's answer.
	Asking []string `json:"asking,omitempty"`
	// Messages are what people have said to the agents, oldest first.
	Messages []plan.Message `json:"messages,omitempty"`
	// Delivered is that of plan.Header.
	Delivered int `json:"delivered,omitempty"`
	// Run is the latest `planstep run`, if there has been one.
	Run *RunStanding `json:"run,omitempty"`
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

// RunStanding is what people are shown of a run.
type RunStanding struct {
	Live   bool   `json:"live"`
	Host   string `json:"host,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Ended is zero if the run lives, or was killed.
	Ended time.Time      `json:"ended,omitzero"`
	Tasks []plan.RunTask `json:"tasks,omitempty"`
	Pause *plan.Pause    `json:"pause,omitempty"`
	Spent plan.Tally     `json:"spent"`
}

func runStanding(p *plan.Plan, now time.Time) *RunStanding {
	run := p.Run()
	if run.ID == "" {
		return nil
	}
	s := RunStanding{
		Live: run.Live(now), Host: run.Host, Branch: p.Branch().Name, Ended: run.Ended, Spent: run.Spent.Total(),
	}
	if s.Live {
		s.Tasks, s.Pause = run.Tasks, run.Pause
	}
	return &s
}

func versionOf(p *plan.Plan, o plan.Overview, now time.Time) string {
	// A lease expires and a run dies without any write, and a delivery leaves the plan no newer.
	return fmt.Sprintf("%s-%d-%d-%d-%d-%t",
		p.ID, p.Events, p.Updated.UnixMilli(), len(o.Ready), p.Delivered, p.Run().Live(now))
}

// WholePlan reads a plan, or returns nil if it is still at the version seen. That case reads none
// of its texts, and so is cheap enough to poll.
func (e *Engine) WholePlan(ctx context.Context, id, seen string) (*WholePlan, error) {
	var s WholePlan
	err := e.View(ctx, id, func(p *plan.Plan, now time.Time) error {
		s.Version = versionOf(p, p.Overview(now), now)
		return nil
	})
	if err != nil || s.Version == seen {
		return nil, err
	}
	err = e.ViewWhole(ctx, id, func(p *plan.Plan, now time.Time) error {
		o := p.Overview(now)
		s = WholePlan{
			Document: p.Document(), Done: p.Done, Total: p.Total, Skipped: p.Skipped, CheckFailed: p.CheckFailed,
			Summary: summaryOf(p.Header), Ready: o.Ready, Held: o.Held, PlanHeld: o.PlanHeld, Asking: o.Asking,
			Messages: p.MessagesAfter(0), Standing: standings(p, now), Findings: p.Findings(), Checks: latestRuns(p),
			FilesDenied: p.FilesDenied(), Delivered: p.Delivered, Run: runStanding(p, now), Version: versionOf(p, o, now),
		}
		for _, stepID := range append(o.Blocked, "") {
			if p.CanOverrule(stepID) {
				s.Refused = append(s.Refused, stepID)
			}
		}
		if p.State == plan.StatePartial {
			s.WhyPartial = s.Findings.Counting().Texts(10)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	e.noteChanges(ctx, id, s.Checks)
	s.Findings = append(s.Findings, outdatedPasses(s.Checks)...)
	return &s, nil
}

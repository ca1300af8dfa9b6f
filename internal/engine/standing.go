package engine

import (
	"context"
	"strings"
	"time"

	"github.com/planstep/planstep/plan"
)

// Standing is what a person's views say of a step beyond its record.
type Standing struct {
	// Label is its status in words that are true of it: "denied", "left unfinished".
	Label string `json:"label"`
	// Approved is true if a person has approved this very step, so that it will not ask again.
	Approved bool `json:"approved,omitempty"`
	// Question is what it waits to be told.
	Question *plan.Question `json:"question,omitempty"`
	plan.Timing
}

// The labels that are not just a status with spaces.
const (
	LeftUnfinished = "left unfinished"
	Denied         = "denied"
	LeaseExpired   = "lease expired"
	Unclaimed      = "started, claimed by no agent"
	NeedsAnswer    = "needs an answer"
)

func standings(p *plan.Plan, now time.Time) map[string]Standing {
	all, timings := make(map[string]Standing, len(p.Steps)), p.Timings(now)
	for _, s := range p.Steps {
		all[s.ID] = standingOf(p, s, now, timings[s.ID])
	}
	return all
}

func standingOf(p *plan.Plan, s *plan.Step, now time.Time, timing plan.Timing) Standing {
	standing := Standing{Label: label(p, s, now), Approved: s.Approved(), Timing: timing}
	if s.Status == plan.NeedsInput {
		if question, err := p.Question(s.ID); err == nil {
			standing.Question = &question
		}
	}
	return standing
}

// WholeStep is all of one step at one moment.
type WholeStep struct {
	plan.DocumentStep
	Standing Standing       `json:"standing"`
	Messages []plan.Message `json:"messages,omitempty"`
	PlanID   string         `json:"-"`
}

// WholeStep reads a step.
func (e *Engine) WholeStep(ctx context.Context, planID, stepID string) (step WholeStep, err error) {
	// Its time is worked out from the whole history.
	err = e.ViewWhole(ctx, planID, func(p *plan.Plan, now time.Time) error {
		s, err := p.Find(stepID)
		if err != nil {
			return err
		}
		step.Messages, step.PlanID = p.MessagesOn(stepID), p.ID
		step.DocumentStep, step.Standing = p.Whole(s), standingOf(p, s, now, p.Timings(now)[s.ID])
		return nil
	})
	return step, err
}

func label(p *plan.Plan, s *plan.Step, now time.Time) string {
	switch {
	case s.Denied():
		return Denied
	case p.State.Closed() && s.Status != plan.Completed && s.Status != plan.Skipped && s.Status != plan.Blocked:
		return LeftUnfinished
	case s.Status == plan.InProgress && s.LeaseUntil.IsZero():
		return Unclaimed // a file grants no lease
	case s.Status == plan.InProgress && !now.Before(s.LeaseUntil):
		return LeaseExpired
	case s.Status == plan.NeedsInput:
		return NeedsAnswer
	}
	return strings.ReplaceAll(string(s.Status), "_", " ")
}

package planfile

import (
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Summary is one of a file's plans. It has an id and a state once it is stored.
type Summary struct {
	PlanID    string     `json:"plan_id,omitempty"`
	Goal      string     `json:"goal"`
	State     plan.State `json:"state,omitempty"`
	Steps     int        `json:"steps"`
	Completed int        `json:"completed"`
	Skipped   int        `json:"skipped"`
	// First is the step that an agent would be handed, or else the one that waits for a person.
	First *plan.StepRef `json:"first,omitempty"`
}

// Summarize says what was understood of a file, so that a person can see a misreading at a glance.
func Summarize(doc *plan.Document) Summary {
	summary := Summary{Goal: doc.Goal, Steps: len(doc.Steps)}
	for _, step := range doc.Steps {
		switch step.Status {
		case plan.Completed:
			summary.Completed++
		case plan.Skipped:
			summary.Skipped++
		}
	}
	p, _ := plan.Import(plan.Call{}, plan.Header{}, &plan.Document{Steps: doc.Steps}) // a plan comes back even so
	summary.First = p.NextUp(time.Time{})
	return summary
}

// Counts is such as "8 steps, 3 completed, 1 skipped".
func (s Summary) Counts() string {
	return fmt.Sprintf("%s, %d completed, %d skipped", text.Count(s.Steps, "step"), s.Completed, s.Skipped)
}

// Next is a sentence on what comes first, which is safe to print in a terminal.
func (s Summary) Next() string {
	switch {
	case s.First != nil:
		return fmt.Sprintf("First is %s: %s", text.Line(s.First.ID), text.Line(text.Clip(s.First.Title, 200)))
	case s.Completed+s.Skipped == s.Steps:
		return "Nothing is left to do."
	}
	return "No step is ready: what is left is blocked."
}

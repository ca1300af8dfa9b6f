package modeltest

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/llm"
)

// Parts answers each kind of request in a run. A part that is left out, or
// that returns nil, gives a plain success.
type Parts struct {
	Plan, Replan, Review, Execute, Aggregate Script
}

// Respond is a Script for models that are named after their roles.
func (p Parts) Respond(r Request) Response {
	part, otherwise := p.Plan, StepsJSON(1, "")
	switch {
	case r.Model == string(llm.Execution):
		part, otherwise = p.Execute, "result of "+r.Step()
	case r.Model == string(llm.Aggregation):
		part, otherwise = p.Aggregate, "the answer"
	case r.Model == string(llm.Review):
		part, otherwise = p.Review, `{"approved":true}`
	case strings.Contains(r.System(), `"changes"`):
		part, otherwise = p.Replan, `{"explanation":"fine","changes":[]}`
	}
	if part != nil {
		if response := part(r); response != nil {
			return response
		}
	}
	return Text(otherwise)
}

// Step returns the title of the step that an executor is asked to do.
func (r Request) Step() string {
	_, step, _ := strings.Cut(r.User(), "Your step:\n")
	title, _, _ := strings.Cut(step, "\n")
	return title
}

// StepsJSON is a plan of steps titled S1, S2 and so on, each with these fields.
func StepsJSON(n int, fields string) string {
	steps := make([]string, n)
	for i := range steps {
		steps[i] = fmt.Sprintf(`{"title":"S%d"%s}`, i+1, fields)
	}
	return `{"steps":[` + strings.Join(steps, ",") + `]}`
}

package validate

import (
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// maxCounter leaves a number from a file room to rise without overflowing.
const maxCounter = 1_000_000_000

// Document checks a whole plan, as read from a file, against the invariants and limits.
func Document(doc *plan.Document) error {
	var problems plan.Refusal
	check := func(parent, field, value string) {
		problems = append(problems, size(field, value, join(parent, field))...)
	}
	require := func(parent, field, value string) {
		if text.Blank(value) {
			problems.Add(plan.InvalidArguments, join(parent, field), "It is required, and is missing or blank.")
		}
		check(parent, field, value)
	}
	counter := func(parent, field string, value int) {
		if value > maxCounter {
			problems.Add(plan.TooLarge, join(parent, field), "It must be at most %d.", maxCounter)
		}
	}
	require("", "goal", doc.Goal)
	counter("", "revision", doc.Revision)
	check("", "constraints", doc.Constraints)
	check("", "answer", doc.Answer)
	if len(doc.Steps) == 0 {
		problems.Add(plan.StepsRequired, "steps", "The plan has none.")
	}
	for i, s := range doc.Steps {
		where := index("steps", i)
		require(where, "id", s.ID)
		if s.ID != strings.TrimSpace(s.ID) {
			problems.Add(plan.InvalidArguments, join(where, "id"), "It has spaces round it, so no call could name it.")
		}
		require(where, "title", s.Title)
		check(where, "details", s.Details)
		check(where, "done_when", s.DoneWhen)
		check(where, "agent", s.Agent)
		counter(where, "claim", s.Claim)
		counter(where, "failure_count", s.FailureCount)
		for _, name := range s.Tools {
			check(where, "tools", name)
		}
		for _, name := range s.Checks {
			check(where, "checks", name)
		}
		check(where, "result", s.Result)
		check(where, "evidence", s.Evidence)
		problems = append(problems, jsonLimits("output", compact(s.Output), join(where, "output"))...)
		if s.OutputSchema != nil {
			problems = append(problems, outputSchema(compact(s.OutputSchema), join(where, "output_schema"))...)
		}
	}
	p, err := plan.Import(plan.Call{}, plan.Header{Cap: MaxSteps}, doc)
	problems = append(problems, plan.Problems(err)...)
	return append(problems, plan.Problems(Graph(p))...).Err()
}

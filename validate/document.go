package validate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// maxCounter leaves a number from a file room to rise without overflowing.
const maxCounter = 1_000_000_000

const missing = "It is required, and is missing or blank."

// Document checks a whole plan, as read from a file, against the invariants and limits.
func Document(doc *plan.Document) error {
	var problems plan.Refusal
	check := func(parent, field, value string) {
		problems = append(problems, size(field, value, schema.Member(parent, field))...)
	}
	require := func(parent, field, value string) {
		if text.Blank(value) {
			problems.Add(plan.InvalidArguments, schema.Member(parent, field), missing)
		}
		check(parent, field, value)
	}
	counter := func(parent, field string, value int) {
		if value > maxCounter {
			problems.Add(plan.TooLarge, schema.Member(parent, field), "It must be at most %d.", maxCounter)
		}
	}
	require("", "goal", doc.Goal)
	counter("", "revision", doc.Revision)
	check("", "constraints", doc.Constraints)
	check("", "answer", doc.Answer)
	problems = append(problems, nameLimits("checks", doc.PassedAtStart, "passed_at_start")...)
	if len(doc.Steps) == 0 {
		problems.Add(plan.StepsRequired, "steps", "The plan has none.")
	}
	for i, s := range doc.Steps {
		where := schema.Item("steps", i)
		require(where, "id", s.ID)
		if s.ID != strings.TrimSpace(s.ID) {
			problems.Add(plan.InvalidArguments, schema.Member(where, "id"), "It has spaces round it, so no call could name it.")
		}
		problems = append(problems, specLimits(s.Spec, where)...)
		check(where, "agent", s.Agent)
		counter(where, "claim", s.Claim)
		counter(where, "failure_count", s.FailureCount)
		check(where, "result", s.Result)
		check(where, "evidence", s.Evidence)
		check(where, "previous_result", s.PreviousResult)
		check(where, "explanation", s.Explanation)
		check(where, "reason", s.Reason)
		for _, note := range s.Notes {
			check(where, "notes", note)
		}
		for _, exchange := range s.Questions {
			check(where, "questions", exchange.Question)
		}
		problems = append(problems, outputLimits(s.Call != nil, compact(s.Output), schema.Member(where, "output"))...)
	}
	p, err := plan.Import(plan.Call{}, plan.Header{}, doc)
	problems = append(problems, plan.Problems(err)...)
	return append(problems, plan.Problems(p.Admit(plan.Rules{MaxSteps: MaxSteps}))...).For(advice.Model).Err()
}

// specLimits checks each of a step's fields as a tool's argument is checked.
func specLimits(spec plan.Spec, parent string) (problems plan.Refusal) {
	problems = size("title", spec.Section, schema.Member(parent, "section"))
	if asides := []plan.Aside{"", plan.Optional, plan.Deferred, plan.OnFailure}; !slices.Contains(asides, spec.Aside) {
		problems.Add(plan.InvalidArguments, schema.Member(parent, "aside"), "It must be one of %v.", asides[1:])
	}
	for _, field := range plan.Fields() {
		where := schema.Member(parent, field.Name)
		if field.Required && text.Blank(field.Text(spec)) {
			problems.Add(plan.InvalidArguments, where, missing)
		}
		switch value := field.In(&spec).(type) {
		case *string:
			problems = append(problems, size(field.Name, *value, where)...)
		case *[]string:
			problems = append(problems, nameLimits(field.Name, *value, where)...)
		case *json.RawMessage:
			if field.Name == "output_schema" && *value != nil {
				problems = append(problems, exportedSchema(compact(*value), where)...)
			} else if field.Name == "call" && *value != nil {
				problems = append(problems, call(compact(*value), where)...)
			} else {
				problems = append(problems, jsonLimits(field.Name, compact(*value), where)...)
			}
		}
	}
	return problems
}

func nameLimits(field string, names []string, where string) (problems plan.Refusal) {
	if len(names) > maxListItems {
		return plan.Refuse(plan.TooLarge, where, "It has %d items, and the limit is %d.", len(names), maxListItems)
	}
	for _, name := range names {
		problems = append(problems, size(field, name, where)...)
	}
	return problems
}

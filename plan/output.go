package plan

import (
	"encoding/json"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/plan/remedy"
)

// checkOutput says why an output does not match the step's schema, if it has one.
func (s Spec) checkOutput(matcher *schema.Matcher, output json.RawMessage) error {
	if s.OutputSchema == nil {
		return nil
	}
	if output == nil {
		return Refuse(OutputInvalid, "output", "The step needs one.").Advise(remedy.GiveOutput{Schema: string(s.OutputSchema)})
	}
	violations, err := matcher.Match(s.OutputSchema, output, "output")
	if err != nil {
		return Refuse(OutputInvalid, "output", "The step's output_schema cannot be used.").Advise(remedy.MendSchema{})
	}
	var problems Refusal
	for _, v := range violations {
		problems.Add(OutputInvalid, v.Where, "%s", v.Message)
	}
	return problems.Err()
}

// MatchOutput does the slow part of a report's work on an output ahead of time. The matcher remembers the outcomes.
func MatchOutput(matcher *schema.Matcher, outputSchema, output json.RawMessage) {
	_ = Spec{OutputSchema: outputSchema}.checkOutput(matcher, matcher.Unquote(outputSchema, output))
}

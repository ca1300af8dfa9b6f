package model

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/plan"
)

// The replanner chooses actions, so it must not be steered by text that an
// executor or a tool wrote. This file and facts_tools.go are its only view of a
// plan: every string in it comes from a step's Spec or from a list of ours.

// executorReasons are the reasons that an executor may give.
var executorReasons = []string{
	"missing_input", toolstep.ReasonToolError, "wrong_assumption", "wrong_check", "not_permitted",
	toolstep.ReasonTooLarge, "already_done", reasonOther,
}

// ownReasons are those that planstep records itself.
var ownReasons = []string{
	reasonInvalidReply, run.ReasonInterrupted, run.ReasonDenied, toolstep.ReasonTooManyCalls,
	toolstep.ReasonInvalidArguments, toolstep.ReasonInvalidOutput, toolstep.ReasonCheckFailed,
	toolcall.ReasonMissingValue, toolcall.ReasonValuesTooLarge,
}

const (
	reasonOther        = "other"
	reasonInvalidReply = "invalid_reply"
)

// maxSchemaVisits bounds the walk of a schema whose references loop or multiply.
const maxSchemaVisits = 2000

// stepFacts is a step as the replanner sees it.
type stepFacts struct {
	ID     string `json:"id"`
	Parent string `json:"parent,omitempty"`
	plan.Spec
	DependsOn      []string       `json:"depends_on"`
	Status         plan.Status    `json:"status"`
	FailureCount   int            `json:"failure_count,omitempty"`
	Unexpected     bool           `json:"unexpected,omitempty"`
	Reason         string         `json:"reason,omitempty"`
	CheckExitCodes map[string]int `json:"check_exit_codes,omitempty"`
	Output         any            `json:"output,omitempty"`
	Calls          []callFacts    `json:"calls,omitempty"`
	WantedTools    []string       `json:"wanted_tools,omitempty"`
	MissingValue   string         `json:"missing_value,omitempty"`
}

func factsOf(step plan.DocumentStep) stepFacts {
	facts := stepFacts{
		ID: step.ID, Parent: step.Parent, Spec: step.Spec, DependsOn: step.DependsOn, Status: step.Status,
		FailureCount: step.FailureCount, Unexpected: step.Unexpected,
	}
	reason, runs, output := step.Reason, step.CheckRuns, step.Output
	for _, failure := range openFailures(step) {
		// An executor that blocks after a failed check runs none, and that check is still the news.
		if reason, output = failure.Reason, failure.Output; failure.CheckRuns != nil {
			runs = failure.CheckRuns
		}
	}
	if slices.Contains(executorReasons, reason) || slices.Contains(ownReasons, reason) {
		facts.Reason = reason
	}
	facts.CheckExitCodes = map[string]int{}
	for _, check := range runs {
		if slices.Contains(step.Checks, check.Name) {
			facts.CheckExitCodes[check.Name] = check.ExitCode
		}
	}
	facts.Output = declaredParts(step.OutputSchema, output)
	return facts
}

// openFailures returns the failures since an unfinished step last got fresh attempts.
func openFailures(step plan.DocumentStep) []plan.Failure {
	switch step.Status {
	case plan.Completed:
		return nil
	case plan.Blocked:
		return lastOf(step.Failures, max(step.FailureCount, 1)) // a denial is not counted
	}
	return lastOf(step.Failures, step.FailureCount)
}

// declaredParts returns the booleans, numbers and enum members that the schema
// declares and the output has, or nil. It trusts no earlier validation: the
// output of a failed attempt has had none.
func declaredParts(schema, output json.RawMessage) any {
	var root, value any
	if json.Unmarshal(schema, &root) != nil || json.Unmarshal(output, &value) != nil {
		return nil
	}
	return (&sieve{root: root}).sift(root, value)
}

// sieve walks JSON Schema, which has no fixed shape, beside a value.
type sieve struct {
	root   any
	visits int
}

func (s *sieve) sift(schema, value any) any {
	rules, _ := schema.(map[string]any)
	if s.visits++; rules == nil || s.visits > maxSchemaVisits {
		return nil
	}
	members := asList(rules["enum"])
	if only, ok := rules["const"]; ok {
		members = []any{only}
	}
	if slices.ContainsFunc(members, func(member any) bool { return reflect.DeepEqual(member, value) }) {
		return value
	}
	if kept := s.siftByType(rules, value); kept != nil {
		return kept
	}
	for _, alternative := range slices.Concat([]any{s.resolve(rules["$ref"])}, asList(rules["allOf"]), asList(rules["anyOf"]), asList(rules["oneOf"])) {
		if kept := s.sift(alternative, value); kept != nil {
			return kept
		}
	}
	return nil
}

func (s *sieve) siftByType(rules map[string]any, value any) any {
	declares := func(kind any) bool { return rules["type"] == kind || slices.Contains(asList(rules["type"]), kind) }
	switch value := value.(type) {
	case bool:
		if declares("boolean") {
			return value
		}
	case float64:
		if declares("number") || declares("integer") {
			return value
		}
	case map[string]any:
		properties, _ := rules["properties"].(map[string]any)
		kept := map[string]any{}
		for name, property := range properties {
			if part := s.sift(property, value[name]); part != nil {
				kept[name] = part
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = s.sift(rules["items"], item)
		}
		if slices.ContainsFunc(kept, func(part any) bool { return part != nil }) {
			return kept
		}
	}
	return nil
}

// resolve follows a reference within the schema.
func (s *sieve) resolve(reference any) any {
	pointer, _ := reference.(string)
	if fragment, within := strings.CutPrefix(pointer, "#"); within {
		return schema.At(s.root, fragment)
	}
	return nil
}

func asList(value any) []any {
	list, _ := value.([]any)
	return list
}

// problemsForReplanner keeps the wording only of the problems that are about
// the changes and the graph. Others may quote a result or a check's output.
func problemsForReplanner(problems plan.Refusal) plan.Refusal {
	safe := slices.Clone(problems)
	for i, problem := range safe {
		switch problem.Code {
		case plan.InvalidArguments, plan.TooLarge, plan.TooManySteps, plan.DuplicateID, plan.UnknownDependency,
			plan.Cycle, plan.PrerequisiteUnmet, plan.UnknownStep, plan.UnknownCheck:
		case plan.StepCompleted, plan.StepSkipped:
			safe[i].Message = `The step is finished. To change it, use op "reopen".`
		default:
			safe[i].Message = "This change is not possible."
		}
	}
	return safe
}

package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Code names a kind of problem for programs.
type Code string

// The codes of refusals.
const (
	InvalidArguments  Code = "invalid_arguments"
	TooLarge          Code = "too_large"
	TooManySteps      Code = "too_many_steps"
	DuplicateID       Code = "duplicate_id"
	UnknownDependency Code = "unknown_dependency"
	Cycle             Code = "cycle"
	PrerequisiteUnmet Code = "prerequisite_unmet"
	UnknownPlan       Code = "unknown_plan"
	UnknownStep       Code = "unknown_step"
	StepHeld          Code = "step_held"
	StepCompleted     Code = "step_completed"
	StepBlocked       Code = "step_blocked"
	StepSkipped       Code = "step_skipped"
	StaleClaim        Code = "stale_claim"
	StaleRevision     Code = "stale_revision"
	EvidenceRequired  Code = "evidence_required"
	PlanUnfinished    Code = "plan_unfinished"
	PlanClosed        Code = "plan_closed"
	StepsRequired     Code = "steps_required"
	UnknownCheck      Code = "unknown_check"
	CheckFailed       Code = "check_failed"
	OutputInvalid     Code = "output_invalid"
	ApprovalRequired  Code = "approval_required"
	UnreadMessage     Code = "unread_message"
	ModelUnavailable  Code = "model_unavailable"
	Unsolvable        Code = "unsolvable"
	Undecided         Code = "undecided"
	Forbidden         Code = "forbidden"
	StoreUnavailable  Code = "store_unavailable"
	InternalError     Code = "internal_error"
)

// Problem is one reason to refuse a call.
type Problem struct {
	Code Code
	// Where is the argument or step at fault, if it is not the whole call.
	Where string
	// Message says what is wrong and, once Refusal.For has worded its remedy for a reader, how to mend it.
	Message string

	// A problem with a remedy keeps the parts of its Message: cause, remedy, quotation.
	cause, quotation string
	remedy           remedy.Remedy
}

// Refusal is every problem found with a call.
type Refusal []Problem

// Refuse makes a refusal with one problem.
func Refuse(code Code, where, format string, args ...any) Refusal {
	return Refusal{{Code: code, Where: where, Message: fmt.Sprintf(format, args...)}}
}

// Add adds a problem.
func (r *Refusal) Add(code Code, where, format string, args ...any) {
	*r = append(*r, Refuse(code, where, format, args...)...)
}

// Advise gives each problem a way forward.
func (r Refusal) Advise(way remedy.Remedy) Refusal { return r.adviseAndQuote(way, "") }

// adviseAndQuote also ends each message with a text that may be long, and so goes last.
func (r Refusal) adviseAndQuote(way remedy.Remedy, quotation string) Refusal {
	advised := slices.Clone(r)
	for i, p := range advised {
		advised[i].cause, advised[i].remedy, advised[i].quotation = p.Message, way, quotation
	}
	return advised.For(unworded)
}

func unworded(remedy.Remedy) string { return "" }

// For words the remedies for a reader.
func (r Refusal) For(reader remedy.Reader) Refusal {
	worded := slices.Clone(r)
	for i, p := range worded {
		if p.remedy == nil {
			continue
		}
		cause, words := p.cause+" ", reader(p.remedy)
		if strings.HasPrefix(words, ";") || strings.HasPrefix(words, ":") {
			cause = strings.TrimSuffix(p.cause, ".")
		}
		message := strings.TrimSpace(cause + words)
		if p.quotation != "" {
			message += " " + p.quotation
		}
		worded[i].Message = cmp.Or(message, p.Message)
	}
	return worded
}

// Err returns the refusal as an error, or nil if there is no problem.
func (r Refusal) Err() error {
	if len(r) == 0 {
		return nil
	}
	return r
}

// Problems returns the problems in err, or none if it is not a refusal.
func Problems(err error) Refusal {
	refusal, _ := errors.AsType[Refusal](err)
	return refusal
}

// Reworded is an error's text for the middle of a sentence, with any refusal inside it worded for a reader.
func Reworded(err error, reader remedy.Reader) string {
	if refusal := Problems(err); refusal != nil {
		return strings.Replace(err.Error(), refusal.Error(), refusal.For(reader).Listing(), 1)
	}
	return err.Error()
}

// Has reports whether a problem has this code.
func (r Refusal) Has(code Code) bool {
	return slices.ContainsFunc(r, func(p Problem) bool { return p.Code == code })
}

const shownProblems = 20

// Error is Listing after the word "Error", by which hosts that drop the error flag still show a refusal.
func (r Refusal) Error() string {
	if len(r) == 1 {
		return "Error " + r.Listing()
	}
	return "Error: " + r.Listing()
}

// Listing lists the first 20 problems and counts the rest, in under 10,000 bytes.
func (r Refusal) Listing() string {
	const room = 9500
	shown := r[:min(len(r), shownProblems)]
	lines := make([]string, len(shown))
	for i, p := range shown {
		line := string(p.Code)
		if p.Where != "" {
			line += " at " + p.Where
		}
		lines[i] = text.Clip(line+": "+p.Message, room/len(shown))
	}
	if len(r) == 1 {
		return lines[0]
	}
	if len(r) > len(shown) {
		lines = append(lines, fmt.Sprintf("and %d more.", len(r)-len(shown)))
	}
	return fmt.Sprintf("%d problems.\n- %s", len(r), strings.Join(lines, "\n- "))
}

func at(s *Step) string { return "step " + text.Quote(s.ID) }

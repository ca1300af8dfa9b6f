package desk

import (
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// The codes with which a carrier turns a caller away before any operation.
const (
	SignInRequired    plan.Code = "sign_in_required"
	SignInUnavailable plan.Code = "sign_in_unavailable"
	RateLimited       plan.Code = "rate_limited"
)

// Failure is the reply to every call that does not succeed.
type Failure struct {
	// Error is the whole failure as one text, for clients that read nothing else.
	Error string `json:"error"`
	// Code is that of the first problem.
	Code     plan.Code `json:"code"`
	Problems []Problem `json:"problems"`
}

// Problem is a plan.Problem as it is sent.
type Problem struct {
	Code    plan.Code `json:"code"`
	Where   string    `json:"where"`
	Message string    `json:"message"`
}

// FailureOf describes an operation's error, with advice for its reader.
func FailureOf(err error, reader remedy.Reader) Failure {
	refusal := plan.Problems(err).For(reader)
	if len(refusal) == 0 {
		return PlainFailure(plan.InternalError, err.Error())
	}
	failure := Failure{Error: refusal.Error(), Code: refusal[0].Code}
	for _, p := range refusal {
		failure.Problems = append(failure.Problems, Problem{Code: p.Code, Where: p.Where, Message: p.Message})
	}
	return failure
}

// PlainFailure is a failure that is no refusal of the rules.
func PlainFailure(code plan.Code, message string) Failure {
	return Failure{Error: message, Code: code, Problems: []Problem{{Code: code, Message: message}}}
}

// Refusal gives a client the problems as a value. It is empty if the server sent only Error.
func (f Failure) Refusal() (refusal plan.Refusal) {
	for _, p := range f.Problems {
		refusal.Add(p.Code, p.Where, "%s", p.Message)
	}
	return refusal
}

package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// A spin is steps that are blocked one after another. They probably share a fault, which more starts would not mend.

func (r *session) noteForSpin(id string, status plan.Status) {
	if status == plan.Completed {
		r.blocked = nil
	} else if status == plan.Blocked && !slices.Contains(r.blocked, id) {
		r.blocked = append(r.blocked, id)
	}
}

func (r *session) spinning() bool { return r.SpinLimit > 0 && len(r.blocked) >= r.SpinLimit }

func (r *session) describeSpin(p *plan.Plan) string {
	var failures []plan.Failure
	for _, id := range r.blocked {
		failures = append(failures, latestFailure(p.Work(p.Step(id))))
	}
	return fmt.Sprintf("Steps %s were blocked in a row, so no more were started. %s",
		text.List(r.blocked), describeShared(failures))
}

// describeShared names the check that failures have in common, and the longest passage.
func describeShared(failures []plan.Failure) string {
	const mostBytes, fewestWords = 2000, 3
	check := failedCheck(failures[0]).Name
	var accounts []string
	for _, failure := range failures {
		account := text.Prefix(failure.Result, mostBytes)
		if run := failedCheck(failure); run.Name != "" {
			account = run.Output[max(0, len(run.Output)-mostBytes):]
		}
		if failedCheck(failure).Name != check {
			check = ""
		}
		accounts = append(accounts, account)
	}
	var shared []string
	if check != "" {
		shared = append(shared, fmt.Sprintf("Each failed the check %s.", text.Quote(check)))
	}
	if words := sharedWords(accounts); len(words) >= fewestWords {
		shared = append(shared, "Each says: "+text.Clip(strings.Join(words, " "), 500))
	}
	if shared == nil {
		return "Their failures have no check or message in common."
	}
	return strings.Join(shared, " ")
}

// sharedWords returns the longest run of words that every text has.
func sharedWords(texts []string) (longest []string) {
	spaced := func(words []string) string { return " " + strings.Join(words, " ") + " " }
	var others []string
	for _, other := range texts[1:] {
		others = append(others, spaced(strings.Fields(other)))
	}
	words := strings.Fields(texts[0])
	for start := 0; start+len(longest) < len(words); {
		longer := words[start : start+len(longest)+1]
		if slices.ContainsFunc(others, func(other string) bool { return !strings.Contains(other, spaced(longer)) }) {
			start++
		} else {
			longest = longer
		}
	}
	return longest
}

func failedCheck(failure plan.Failure) plan.CheckRun {
	for _, run := range failure.CheckRuns {
		if !run.Passed {
			return run
		}
	}
	return plan.CheckRun{}
}

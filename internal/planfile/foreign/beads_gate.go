package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// failedPattern has the words by which beads tells from a close reason that an issue failed.
var failedPattern = text.LazyRegexp(`(?i)\b(?:failed|rejected|wontfix|won't fix|cancell?ed|abandoned|blocked|error|timeout|aborted)\b`)

// holdIssue keeps back an issue that waits for a person, an outside event or a date.
func holdIssue(it *draft.Item, issue jsonvalue.Record) {
	awaited := issue.Text("awaittype")
	isGate := draft.Squash(issue.Text("issuetype")) == "gate" || awaited != ""
	switch {
	case isGate && (awaited == "" || draft.Squash(awaited) == "human"), slices.Contains(strings.Split(issue.Text("labels"), "\n"), "human"):
		it.Approval = true
	case isGate:
		it.Block(fmt.Sprintf("A gate that waits for %s.", text.Quote(strings.TrimSpace(awaited+" "+issue.Text("awaitid")))))
	}
	if until := issue.Text("deferuntil"); until != "" {
		// A date that cannot be read may yet be to come.
		if day, err := time.Parse(time.DateOnly, text.Prefix(until, len(time.DateOnly))); err != nil || day.After(time.Now()) {
			it.Aside = plan.Deferred
			it.Block(fmt.Sprintf("Deferred until %s.", text.Clip(until, 40)))
		}
	}
}

// runOnlyIfFailed settles an issue that is meant for the failure of another.
func runOnlyIfFailed(it, other *draft.Item) {
	failed := other.Status == plan.Completed && failedPattern().MatchString(other.Result)
	switch {
	case it.Finished(), failed:
	case other.Finished():
		it.Status = plan.Skipped
		it.Explanation = cmp.Or(it.Explanation, fmt.Sprintf("Meant for a failure of %s, which did not fail.", text.Quote(other.ID)))
	default:
		it.Aside = plan.OnFailure
		it.Block(fmt.Sprintf("To be run only if %s fails.", text.Quote(other.ID)))
	}
}

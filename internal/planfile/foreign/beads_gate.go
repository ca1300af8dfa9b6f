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
var failedPattern = text.LazyRegexp(`(?i)\b(?:failed|rejected|wontfix|won't fix` +
	`|cancell?ed|abandoned|blocked|error|timeout|aborted)\b`)

// holdIssue keeps back a record that is no work, and an issue that waits for a person,
// an outside event or a date.
func holdIssue(it *draft.Item, issue jsonvalue.Record) {
	awaited := issue.Text("awaittype")
	isGate := draft.Squash(issue.Text("issuetype")) == "gate" || awaited != ""
	switch {
	case draft.Squash(issue.Text("issuetype")) == "message", issue.Text("pinned") == "true",
		draft.Squash(issue.Text("status")) == "pinned":
		it.SetAside(plan.Deferred)
		it.Block("A message or a pinned note, which beads never offers as work.")
	case isGate && (awaited == "" || draft.Squash(awaited) == "human"),
		slices.Contains(strings.Split(issue.Text("labels"), "\n"), "human"):
		it.Approval = true
	case isGate:
		it.Block(fmt.Sprintf("A gate that waits for %s.",
			text.Quote(strings.TrimSpace(awaited+" "+issue.Text("awaitid")))))
	}
	if until := issue.Text("deferuntil"); until != "" {
		// A date that cannot be read may yet be to come.
		if day, err := time.Parse(time.DateOnly, text.Prefix(until, len(time.DateOnly))); err != nil ||
			day.After(time.Now()) {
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
		it.Explanation = cmp.Or(it.Explanation, fmt.Sprintf("Meant for a failure of %s, which did not fail.",
			text.Quote(other.ID)))
	default:
		it.Aside = plan.OnFailure
		it.Block(fmt.Sprintf("To be run only if %s fails.", text.Quote(other.ID)))
	}
}

// waitForChildren reads "waits-for", which means the children of the issue that it names, and not that issue.
// A plan cannot wait for any one of several, so "any-children" waits for all unless one is done already.
func waitForChildren(d *draft.Draft, issues []jsonvalue.Record) {
	children := map[int][]int{}
	for at, it := range d.Items {
		children[it.Outer] = append(children[it.Outer], at)
	}
	isDone := func(at int) bool { return d.Items[at].Status == plan.Completed }
	for at, issue := range issues {
		for dependency := range issue.Elements("dependencies") {
			link := dependency.Record()
			kind, id := readLink(link)
			if draft.Squash(kind) != "waitsfor" || d.Edges > draft.MaxEdges {
				continue
			}
			target, found := d.Find(id, at)
			if !found {
				d.WantID(at, id)
				continue
			}
			awaited := children[target]
			if done := slices.IndexFunc(awaited, isDone); done >= 0 &&
				strings.Contains(link.Text("metadata"), "any-children") {
				awaited = awaited[done : done+1]
			}
			for _, child := range awaited {
				if child != at {
					d.Want(at, child, draft.Stated)
				}
			}
		}
	}
}

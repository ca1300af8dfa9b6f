package planfile

import (
	"cmp"
	"fmt"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// statusWords mean just what one of our statuses does.
var statusWords = map[string]plan.Status{
	"": plan.Pending, "pending": plan.Pending, "open": plan.Pending, "todo": plan.Pending,
	"done": plan.Completed, "completed": plan.Completed, "complete": plan.Completed, "closed": plan.Completed,
	"inprogress": plan.InProgress, "started": plan.InProgress, "doing": plan.InProgress,
	"cancelled": plan.Skipped, "canceled": plan.Skipped, "skipped": plan.Skipped,
	"blocked": plan.Blocked, "needsapproval": plan.NeedsApproval,
}

// setStatus reads another tool's word for a status. A word that says more than
// ours does is kept in the details.
func (it *item) setStatus(word string) {
	var exact bool
	if it.Status, exact = statusWords[squash(word)]; exact && (word == "" || squash(word) != "") {
		return
	}
	it.addDetail("Original status", word)
	switch squash(word) {
	case "review", "inreview", "hooked":
		it.Status = plan.InProgress
	case "tombstone", "deleted", "wontdo", "wontfix", "obsolete":
		it.Status = plan.Skipped
	case "deferred", "pinned", "backlog", "new", "notstarted", "planned", "ready":
		it.Status = plan.Pending
	default:
		it.Status, it.unknownStatus = plan.Pending, word
	}
}

// noteUnknownStatuses warns once of each word that could have meant "done".
func (d *draft) noteUnknownStatuses() {
	var words []string
	bearers := map[string][]int{}
	for at, it := range d.items {
		if word := it.unknownStatus; word != "" {
			if bearers[word] == nil {
				words = append(words, word)
			}
			bearers[word] = append(bearers[word], at)
		}
	}
	for _, word := range words {
		d.notes = append(d.notes, fmt.Sprintf("%s %s has the unknown status %s (%s in all), which is read as pending.",
			d.stepSubject(), d.quoteIDs(bearers[word][0]), text.Quote(word), text.Count(len(bearers[word]), "step")))
	}
}

// explainStatuses says why a step that nobody reported on is not pending.
func (d *draft) explainStatuses() {
	for _, it := range d.items {
		switch it.Status {
		case plan.Completed:
			it.Result = cmp.Or(it.Result, "Done before the import.")
		case plan.Skipped:
			it.Explanation = cmp.Or(it.Explanation, "Cancelled before the import.")
		case plan.Blocked:
			it.Failures = []plan.Failure{{Result: "Blocked before the import."}}
		}
	}
}

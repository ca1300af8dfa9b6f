package draft

import (
	"maps"
	"slices"

	"github.com/planstep/planstep/plan"
)

// Mark is the place in a file's decoded text that holds an item's status.
type Mark struct {
	Start, End int
	Words      MarkWords
	// Before and after go round the word: quotes, or the name of a member that is not there yet.
	Before, After string
	// Shows is the status that stands there now, if the item has other marks that may disagree.
	Shows plan.Status
}

// MarkWords are a format's words for the statuses. One that it lacks is written as pending.
type MarkWords map[plan.Status]string

func (w MarkWords) Nearest(status plan.Status) plan.Status {
	if _, ok := w[status]; ok {
		return status
	}
	return plan.Pending
}

// Like returns the words with the spellings that a file already has for the same statuses, such as "✅ done".
// A word that says more than ours, such as "merged", is not taken up: it might not be true of the next task.
func (w MarkWords) Like(written []string) MarkWords {
	words := maps.Clone(w)
	for _, word := range slices.Backward(written) {
		if status, exact := StatusWords[Squash(word)]; exact && Squash(word) != "" {
			words[status] = word
		}
	}
	return words
}

package draft

import "github.com/planstep/planstep/plan"

// Mark is the place in a file's decoded text that holds an item's status.
type Mark struct {
	Start, End int
	Words      MarkWords
	// Before and after go round the word: quotes, or the name of a member that is not there yet.
	Before, After string
}

// MarkWords are a format's words for the statuses. One that it lacks is written as pending.
type MarkWords map[plan.Status]string

func (w MarkWords) Nearest(status plan.Status) plan.Status {
	if _, ok := w[status]; ok {
		return status
	}
	return plan.Pending
}

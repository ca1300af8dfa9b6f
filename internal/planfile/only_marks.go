package planfile

import (
	"bytes"

	"github.com/planstep/planstep/plan"
)

// OnlyMarksDiffer reports whether two contents of a plan file are the same but for their items' status marks.
func OnlyMarksDiffer(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	a, errA := withoutMarks(a)
	b, errB := withoutMarks(b)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// Unmarked returns a content with every mark as pending, or as it is if it is no plan file's.
func Unmarked(data []byte) []byte {
	if bare, err := withoutMarks(data); err == nil {
		return bare
	}
	return data
}

// withoutMarks writes every mark as pending.
func withoutMarks(data []byte) ([]byte, error) {
	decoded, drafts, err := readSettled(data)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for _, d := range drafts {
		for _, it := range d.Items {
			for _, m := range it.Marks {
				edits = append(edits, edit{m.Start, m.End, m.Before + m.Words[plan.Pending] + m.After})
			}
		}
	}
	return splice(decoded, decoded, edits)
}

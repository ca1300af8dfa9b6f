package planfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// doubt is a line that looks like a task or a dependency, and was not understood.
type doubt struct {
	line        int
	text, cause string
}

const (
	notATask       = "looks like a task, but was not read as one"
	notADependency = "looks like a dependency, but was not understood"

	maxDoubts = 200
)

func (d *draft) doubt(line sourceLine, cause string) {
	d.doubts = append(d.doubts, doubt{line.number, line.text, cause})
}

// describeDoubts words the doubts in the file's order, one for each line.
func (d *draft) describeDoubts() (sentences []string) {
	d.doubtMentions()
	slices.SortStableFunc(d.doubts, func(a, b doubt) int { return cmp.Compare(a.line, b.line) })
	doubts := slices.CompactFunc(d.doubts, func(a, b doubt) bool { return a.line == b.line })
	for n, doubt := range doubts {
		if n == maxDoubts {
			return append(sentences, fmt.Sprintf("From line %d on, %s were not understood.", doubt.line,
				text.Count(len(doubts)-n, "more line")))
		}
		sentences = append(sentences, fmt.Sprintf("Line %d %s: %q.", doubt.line, doubt.cause, shorten(doubt.text, 100)))
	}
	return sentences
}

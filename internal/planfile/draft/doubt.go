package draft

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/validate"
)

// Line is a line of a file, for a warning to quote.
type Line struct {
	Number int
	Text   string
}

// doubt is a line that looks like a task or a dependency, and was not understood.
type doubt struct {
	line        int
	text, cause string
}

const (
	NotATask       = "looks like a task, but was not read as one"
	NotADependency = "looks like a dependency, but was not understood"

	maxDoubts = 200
)

func (d *Draft) Doubt(line Line, cause string) {
	d.doubts = append(d.doubts, doubt{line.Number, line.Text, cause})
}

// DescribeDoubts words the doubts in the file's order, one for each line.
func (d *Draft) DescribeDoubts() (sentences []string) {
	d.doubtMentions()
	slices.SortStableFunc(d.doubts, func(a, b doubt) int { return cmp.Compare(a.line, b.line) })
	doubts := slices.CompactFunc(d.doubts, func(a, b doubt) bool { return a.line == b.line })
	for n, doubt := range doubts {
		if n == maxDoubts {
			return append(sentences, fmt.Sprintf("From line %d on, %s were not understood.", doubt.line,
				text.Count(len(doubts)-n, "more line")))
		}
		sentences = append(sentences, fmt.Sprintf("Line %d %s: %q.", doubt.line, doubt.cause, Shorten(doubt.text, 100)))
	}
	return sentences
}

// Fit cuts a text that is too long to store, with a warning, where refusing the file would lose much more.
func (d *Draft) Fit(s, what string, line Line) string {
	const room = validate.MaxTextBytes - 4*validate.MaxTitleChars - 1000
	if len(s) <= room {
		return s
	}
	d.Doubt(line, fmt.Sprintf("starts %s of over %d KiB, whose last %d bytes were left out", what, room>>10,
		len(s)-room))
	return text.Prefix(s, room)
}

// Mention is a task that another seems to wait for, in words too loose to make a dependency of: "Ship it once T5
// is in".
type Mention struct {
	Line     Line
	From, To int
}

// doubtMentions warns of those that the finished graph does not bear out.
func (d *Draft) doubtMentions() {
	for _, m := range d.Mentions {
		related := d.Within(m.From, m.To) || d.Within(m.To, m.From) || d.graph.reaches(m.From, m.To)
		if !related && !d.Items[m.From].Finished() && !d.Items[m.To].Finished() {
			d.Doubt(m.Line, NotADependency)
		}
	}
}

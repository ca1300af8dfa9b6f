package planfile

import (
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// mention is a task that another seems to wait for, in words too loose to make a dependency of: "Ship it once T5 is
// in".
type mention struct {
	line     sourceLine
	from, to int
}

var (
	mentionCues    = []string{"requires ", "needs ", "after ", "once ", "until ", "wait", "depends(", "←"}
	mentionPattern = text.LazyRegexp(`(?i)\b(?:(?:requires|needs|after|once|until|wait(?:s|ing)? (?:for|on)) ` +
		`|depends\()|←`)
)

func (c *checklist) noteMentions(from int, lines []sourceLine) {
	for _, line := range lines {
		if line.code || c.sentences[line.number] || !strings.ContainsAny(line.text, "0123456789") ||
			!containsAny(strings.ToLower(line.text), mentionCues) {
			continue
		}
		for _, span := range mentionPattern().FindAllStringIndex(line.text, 8) {
			r := c.references(line.text[span[1]:], from)
			if len(r.found) > 0 && !r.plain && !r.group &&
				!deniedPattern().MatchString(line.text[max(span[0]-40, 0):span[0]]) {
				c.mentions = append(c.mentions, mention{line, from, r.found[0]})
			}
		}
	}
}

// doubtMentions warns of those that the finished graph does not bear out.
func (d *draft) doubtMentions() {
	for _, m := range d.mentions {
		related := d.within(m.from, m.to) || d.within(m.to, m.from) || d.graph.reaches(m.from, m.to)
		if !related && !d.items[m.from].finished() && !d.items[m.to].finished() {
			d.doubt(m.line, notADependency)
		}
	}
}

package markdown

import (
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

var (
	mentionCues    = []string{"requires ", "needs ", "after ", "once ", "until ", "wait", "depends(", "←"}
	mentionPattern = text.LazyRegexp(`(?i)\b(?:(?:requires|needs|after|once|until|wait(?:s|ing)? (?:for|on)) ` +
		`|depends\()|←`)
)

func (c *checklist) noteMentions(from int, lines []sourceLine) {
	for _, line := range lines {
		if line.code || c.sentences[line.number] || !strings.ContainsAny(line.text, "0123456789") ||
			!draft.ContainsAny(strings.ToLower(line.text), mentionCues) {
			continue
		}
		for _, span := range mentionPattern().FindAllStringIndex(line.text, 8) {
			r := c.references(line.text[span[1]:], from)
			if len(r.found) > 0 && !r.plain && !r.group &&
				!deniedPattern().MatchString(line.text[max(span[0]-40, 0):span[0]]) {
				c.Mentions = append(c.Mentions, draft.Mention{Line: line.quoted(), From: from, To: r.found[0]})
			}
		}
	}
}

package markdown

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

const checksName = "checks"

var (
	// checkNamePattern takes braces, so that a template with a variable there is refused, and does not lose its gate.
	checkNamePattern      = text.LazyRegexp(`^(?:[\pL\pN{][\pL\pN_.:/{}-]*|file:\S.*)$`)
	checkSeparatorPattern = text.LazyRegexp(`\s*(?:,\s*(?:and )?|\n| and )\s*`)
)

// checkNames reads a list such as "unit, `file:README.md`". It is nil for anything else.
func checkNames(list string) (names []string) {
	for _, name := range checkSeparatorPattern().Split(strings.TrimSuffix(strings.TrimSpace(list), "."), -1) {
		if name = strings.Trim(name, "`*"); !checkNamePattern().MatchString(name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// takeChecks makes gates of a task's lines "Checks: …", and returns its other lines.
func (c *checklist) takeChecks(it *draft.Item, body []sourceLine) (rest []sourceLine) {
	for at := 0; at < len(body); at++ {
		name, value := body[at].field()
		if name != checksName || value != "" && nonePattern().MatchString(value) {
			rest = append(rest, body[at])
			continue
		}
		list, more := value, 0
		if value == "" {
			more = valueLines(body, at)
		}
		for _, line := range body[at+1 : at+1+more] {
			list += "\n" + trimBullet(line.text)
		}
		names := checkNames(list)
		if names == nil {
			if rest = append(rest, body[at]); value != "" {
				c.doubtLine(body[at],
					"is kept as text, since a gate takes the names of checks, and no command or sentence")
			}
			continue
		}
		for _, name := range names {
			if !slices.Contains(it.Checks, name) {
				it.Checks = append(it.Checks, name)
			}
		}
		at += more
	}
	return rest
}

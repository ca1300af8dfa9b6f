package model

import (
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

var listItem = text.LazyRegexp(`(?i)^(\s*)(?:#+\s+|[-*]\s+)?\**(?:step\s+)?(\d+)\**(?:[.):]\**\s|\s+[-–—]\s)\s*(\S.*)$`)

type listedStep struct {
	Title   string `json:"title"`
	Details string `json:"details,omitempty"`
}

// numberedList reads each item as a title, and the lines under it as its
// details. Prose after the list is dropped. With a second list it returns
// nothing, since either could be the plan.
func numberedList(reply string) []listedStep {
	var steps []listedStep
	indent, attached, counted := 0, false, false
	for line := range strings.Lines(reply) {
		line = strings.TrimRight(line, " \t\r\n")
		text := strings.TrimSpace(line)
		item := listItem().FindStringSubmatch(line)
		switch {
		// One space more is how "9." lines up with "10.", not nesting.
		case item != nil && (steps == nil || len(item[1]) <= indent+1 && !strings.Contains(item[1][min(indent, len(item[1])):], "\t")):
			if steps == nil {
				indent = len(item[1])
			}
			// Markdown lets every item be numbered 1.
			if item[2] == "1" && counted {
				return nil
			}
			counted = counted || item[2] != "1" && item[2] != "0"
			steps = append(steps, listedStep{Title: strings.TrimSpace(strings.ReplaceAll(item[3], "**", ""))})
			attached = true
		case text == "" || strings.HasPrefix(text, "```"):
			attached = false
		case steps != nil && (attached || len(line)-len(text) > indent || strings.HasPrefix(text, "- ")):
			last := &steps[len(steps)-1]
			last.Details = strings.TrimSpace(last.Details + "\n" + text)
			attached = true
		}
	}
	return steps
}

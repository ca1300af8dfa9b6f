package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Lint returns a few warnings about a plan that is valid but likely to go badly.
func Lint(draft plan.Draft) []string {
	const manySteps = 15
	var warnings, vagueTitles []string
	checkable := false
	topLevel := 0
	for _, s := range draft.Steps {
		if s.Parent == "" {
			topLevel++
		}
		checkable = checkable || s.DoneWhen != "" || len(s.Checks) > 0 || s.OutputSchema != nil
		if s.Details == "" && vague(s.Title) {
			vagueTitles = append(vagueTitles, text.Clip(s.Title, 40))
		}
	}
	if vagueTitles != nil {
		warnings = append(warnings, fmt.Sprintf("These titles are vague, so say what to act on: %s.", text.List(vagueTitles)))
	}
	if topLevel > manySteps {
		warnings = append(warnings, fmt.Sprintf("The plan has %d steps; more than %d tend to go stale before they are reached.", topLevel, manySteps))
	}
	if !checkable {
		warnings = append(warnings, "No step has a done condition (done_when or checks).")
	}
	return warnings
}

var fillerWords = strings.Fields(`a all an analyse analyze and any check clean cleanup code continue do everything
	finalise finalize finish fix handle implement implementation improve investigate issue issues it misc other plan
	problem research rest review set setup start step stuff task tbd test testing the them thing things this todo up
	update work wrap`)

// vague reports whether a title names nothing in particular.
func vague(title string) bool {
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(title)), func(word string) bool {
		word = strings.Trim(word, ".,:;!?0123456789")
		return word != "" && !slices.Contains(fillerWords, word)
	})
}

// Package advice words what to do next, for each of its readers: a model
// (model_*.go), a terminal (terminal.go) and the inspector's page (page.go).
package advice

import (
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan/remedy"
)

// Situation is a remedy.Situation that can be put in words.
type Situation remedy.Situation

// In returns the advice for a situation.
func In(s *remedy.Situation) *Situation { return (*Situation)(s) }

// WithClause adds to a sentence, before its full stop.
func WithClause(sentence, clause string) string {
	return strings.TrimSuffix(sentence, ".") + clause + "."
}

// Command writes a planstep command about a plan, or one of its steps, that is
// safe to paste into a shell even though a model chose the step's id.
func Command(verb, planID, stepID string) string {
	command := "planstep " + verb + " " + planID
	if stepID == "" {
		return command
	}
	if strings.HasPrefix(stepID, "-") {
		command += " --"
	}
	return command + " " + text.ShellWord(stepID)
}

// choseName reports whether an agent must give its name in each call.
func choseName(agent string) bool {
	return agent != "" && !strings.HasPrefix(agent, remedy.UnnamedPrefix)
}

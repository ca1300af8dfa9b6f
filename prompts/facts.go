package prompts

import "strings"

// WithFacts puts what others wrote, as JSON, after our own words, so that no host takes it for ours or for a command.
// Hosts attach the file that follows an @, so that is written as JSON's escape for it.
func WithFacts(instructions string, facts []byte) string {
	return instructions + "\n\n" + strings.ReplaceAll(string(facts), "@", `\u0040`) + "\n"
}

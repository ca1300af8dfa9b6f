// Package childenv keeps planstep's secrets from the programs that it starts.
// A check runs code that an agent wrote, a tool server does a model's bidding,
// and the output of both goes to a model.
package childenv

import (
	"slices"
	"strings"
)

// DefaultKeyVariable holds the key of a model that names no other place for it.
const DefaultKeyVariable = "OPENAI_API_KEY"

// Filter returns an environment without planstep's own variables, the default
// key and the variables named. Case is ignored, as Windows ignores it.
func Filter(environ, keyVariables []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasPrefix(name, "PLANSTEP_") || name == DefaultKeyVariable ||
			slices.ContainsFunc(keyVariables, func(key string) bool { return strings.EqualFold(key, name) })
	})
}

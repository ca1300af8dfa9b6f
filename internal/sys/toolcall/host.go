package toolcall

import (
	"slices"
	"strings"
)

// These start the names of what a host does with its own tools, as in "shell:git push" and "edit:main.go".
const (
	Shell = "shell:"
	Edit  = "edit:"
)

// WithoutShell returns those of a step's tools that a tool server could offer.
func WithoutShell(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, Shell) })
}

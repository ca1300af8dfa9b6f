package gate

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/workspace"
)

// Named returns the checks that a model wrote, with each that is exactly the command
// of a check replaced by that check's name. Nothing of what it wrote is ever run.
func (c Catalog) Named(place workspace.Place, written []string) []string {
	if len(written) == 0 {
		return written
	}
	names, named := c.Names(place), make([]string, 0, len(written))
	for _, check := range written {
		name := check
		if IsCommand(check) && !slices.Contains(names, check) {
			runsIt := func(name string) bool { return c.CommandLine(place, name) == check }
			if i := slices.IndexFunc(names, runsIt); i >= 0 {
				name = names[i]
			}
		}
		if name == check || !slices.Contains(written, name) && !slices.Contains(named, name) {
			named = append(named, name)
		}
	}
	return named
}

// CommandLine returns a check's command as one would type it, or "" if there is no such check.
func (c Catalog) CommandLine(place workspace.Place, name string) string {
	command, _ := c.command(place, name) // with an error it is empty
	return strings.Join(command.Words(), " ")
}

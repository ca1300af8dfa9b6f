package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/gate/protect"
)

// DefaultTimeout limits a command that sets no time-out of its own.
const DefaultTimeout = 10 * time.Minute

const maxNameLength = 64

// Command is a check that a person has defined.
type Command struct {
	// Run is the program and its arguments. No shell reads them.
	Run []string `json:"run"`
	// Review names a host, or "model", whose verdict takes the place of Run. Instructions are added to its prompt.
	Review       string `json:"review,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// Timeout is DefaultTimeout if it is zero.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Required makes every plan pass the check to be completed.
	Required bool `json:"required,omitempty"`
	// Protect has the patterns of the files that a plan may not change without a person's approval.
	Protect []string `json:"protect,omitempty"`
}

// Table is the [checks.NAME] part of the configuration and of a project file.
type Table map[string]struct {
	Run          []string `toml:"run"`
	Review       string   `toml:"review"`
	Instructions string   `toml:"instructions"`
	Timeout      string   `toml:"timeout"`
	Required     bool     `toml:"required"`
	Protect      []string `toml:"protect"`
}

// Commands returns the table's commands, or every problem that it has.
func (t Table) Commands() (map[string]Command, error) {
	commands := make(map[string]Command, len(t))
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(t)) {
		entry := t[name]
		if !validName(name) {
			problems = append(problems, fmt.Errorf(`check %q: a name is 1 to %d letters, digits or "_-.:", and does not begin with %q`, name, maxNameLength, filePrefix))
		}
		switch reviewed := strings.TrimSpace(entry.Review) != ""; {
		case reviewed && entry.Run != nil:
			problems = append(problems, fmt.Errorf("check %q: it has both run and review, so make two checks of it", name))
		case reviewed:
		case entry.Instructions != "":
			problems = append(problems, fmt.Errorf(`check %q: instructions go with review = "HOST" or "model"`, name))
		case len(entry.Run) == 0 || strings.TrimSpace(entry.Run[0]) == "":
			problems = append(problems, fmt.Errorf(`check %q: run must list a program and its arguments, such as ["go", "test", "./..."]`, name))
		}
		for _, pattern := range entry.Protect {
			if err := protect.CheckPattern(pattern); err != nil {
				problems = append(problems, fmt.Errorf("check %q: protect: %w", name, err))
			}
		}
		command := Command{
			Run: entry.Run, Review: strings.TrimSpace(entry.Review), Instructions: entry.Instructions,
			Required: entry.Required, Protect: entry.Protect,
		}
		if entry.Timeout != "" {
			var err error
			if command.Timeout, err = time.ParseDuration(entry.Timeout); err != nil || command.Timeout <= 0 {
				problems = append(problems, fmt.Errorf(`check %q: timeout %q is not a duration above zero, such as "90s" or "10m"`, name, entry.Timeout))
			}
		}
		commands[name] = command
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return commands, nil
}

func validName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:"
	return name != "" && len(name) <= maxNameLength && IsCommand(name) && strings.Trim(name, allowed) == ""
}

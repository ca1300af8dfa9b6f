package launch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/lists"
)

// Level is how much a host may do beside calling planstep's tools.
type Level int

// The levels.
const (
	// Configured leaves it to the host's own settings and the user's flags.
	Configured Level = iota
	ReadOnly
	// Worktree lets it edit its folder, and run commands in its sandbox, or without one the Programs.
	Worktree
	// Shell lets it edit, and run any command.
	Shell
)

// Access is what one start of a host may do.
type Access struct {
	Level Level
	// Programs are those of the project's checks, such as go or ./test.sh.
	Programs []string
}

// everyday are commands without which a host can neither look at its own change, nor move or delete a file.
var everyday = []string{"ls", "git status", "git diff", "git log", "git show", "git mv", "git rm"}

// programs leaves out a name that a host would read as more than one rule, or as a pattern.
func (a Access) programs() []string {
	names := slices.DeleteFunc(slices.Clone(a.Programs), func(name string) bool {
		return name == "" || strings.ContainsAny(name, " \t\n,()*?\"")
	})
	return lists.SortedSet(names)
}

// commands are the starts of the command lines that a host with no sandbox may run at the level Worktree.
func (a Access) commands() []string { return append(a.programs(), everyday...) }

// Allows says in a sentence what the host may do with this access.
func (h *Host) Allows(a Access) string {
	switch {
	case h.kind.read == nil:
		return h.Title + " is your own command, so planstep does not limit what it may do."
	case a.Level == Configured:
		return h.Title + " may do what its own settings and your flags allow."
	case a.Level == ReadOnly:
		return h.Title + " may only read."
	case a.Level == Shell:
		return h.Title + " may edit files and run any command."
	case h.kind.sandboxed:
		return h.Title + " may edit its worktree, and run commands in its sandbox, with the network and the " +
			"build tools' caches. --allow-shell lifts the sandbox."
	}
	return fmt.Sprintf("%s may edit its worktree, and run %s. --allow-shell lets it run any command.",
		h.Title, strings.Join(append(a.programs(), "ls and git's status, diff, log, show, mv and rm"), ", "))
}

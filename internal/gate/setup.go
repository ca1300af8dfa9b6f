package gate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// SetupName is what a run of the setup command is called among the runs of checks.
const SetupName = "setup"

// setupTimeout is longer than a check's, since it may download all of a project's dependencies.
const setupTimeout = 30 * time.Minute

// Setup returns the command that makes a new worktree ready for work, if the project's file is trusted and has one.
func (c Catalog) Setup(place workspace.Place) []string { return c.trustedProject(place).Setup }

// RunSetup runs a setup command in dir, as a check is run.
func (c Catalog) RunSetup(ctx context.Context, place workspace.Place, dir string, command []string) plan.CheckRun {
	c.Commands = map[string]Command{SetupName: {Run: command, Timeout: setupTimeout}}
	return c.Run(ctx, place, dir, SetupName)
}

// Programs returns the programs that a place's checks and its setup start, sorted.
func (c Catalog) Programs(place workspace.Place) (programs []string) {
	lines := [][]string{c.Setup(place)}
	for _, name := range c.Names(place) {
		command, _ := c.command(place, name) // one that cannot be read starts nothing
		lines = append(lines, command.Run)
	}
	for _, line := range lines {
		if len(line) > 0 && !slices.Contains(shells, strings.TrimSuffix(filepath.Base(line[0]), ".exe")) {
			programs = append(programs, line[0])
		}
	}
	return lists.SortedSet(programs)
}

// shells run anything, so to allow one is to allow all.
var shells = []string{"sh", "bash", "dash", "zsh", "env", "cmd", "pwsh", "powershell"}

// SuggestSetup returns the line of a project file that installs what its tests need, or "" if they need nothing.
func SuggestSetup(dir string, tests Command) string {
	words := projectFolder(dir).setupFor(tests.Run[0])
	if words == nil {
		return ""
	}
	return fmt.Sprintf("# `planstep run` runs this in each new worktree.\nsetup = %s\n\n", tomlList(words))
}

func (p projectFolder) setupFor(program string) []string {
	switch {
	case program == "pnpm", program == "yarn":
		return []string{program, "install"}
	case program == "npm" && p.has("package-lock.json"):
		return []string{"npm", "ci"}
	case program == "npm" && strings.Contains(strings.ToLower(p.read("package.json")), `dependencies"`):
		return []string{"npm", "install", "--no-package-lock"}
	case program == ".venv/bin/python":
		install := "python3 -m venv .venv && .venv/bin/pip install pytest"
		if p.has("requirements.txt") {
			install += " -r requirements.txt"
		} else if p.has("pyproject.toml", "setup.py") {
			install += " -e ."
		}
		return []string{"sh", "-c", install}
	}
	return nil
}

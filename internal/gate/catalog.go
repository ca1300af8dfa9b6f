// Package gate verifies done conditions: that a file exists, or that a
// command which a person has named succeeds. A model only ever picks a name.
package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

const (
	filePrefix = "file:"
	// noExitCode stands for a command that did not start, or was ended.
	noExitCode = -1
)

// maxOutput is how many bytes of a check's output are kept.
const maxOutput = 2000

// Catalog holds the checks that plans may name: the operator's commands, and
// those of a place's trusted project file. That file is read at each use, so
// trusting or changing it takes effect in a running server.
type Catalog struct {
	// Commands are the operator's. They win over a project's of the same name.
	Commands map[string]Command
	// Policy is the operator's.
	Policy Policy
	// Origin is where Commands and Policy were read.
	Origin Origin
	// TrustDir is where trust is recorded. Without it nothing is trusted.
	TrustDir string
	// KeyVariables name the variables that hold a model's key. No command is given them.
	KeyVariables []string
	// FindReviewer, if set, says why a reviewer cannot be started.
	FindReviewer func(name string) error
}

// IsCommand reports whether name stands for a command, and not for file:PATH.
func IsCommand(name string) bool { return !strings.HasPrefix(name, filePrefix) }

// Names returns the names of the commands defined for place, sorted.
func (c Catalog) Names(place workspace.Place) []string {
	if place.Dir == "" {
		return nil
	}
	names := slices.Collect(maps.Keys(c.Commands))
	names = slices.AppendSeq(names, maps.Keys(c.trustedProject(place).Commands))
	kept, _ := c.Kept(place) // Rules tells of a record that cannot be read
	return lists.SortedSet(slices.AppendSeq(names, maps.Keys(kept.Required)))
}

// Usable returns nil if a plan in place may name the check, and else a
// sentence that says why not.
func (c Catalog) Usable(place workspace.Place, name string) error {
	if place.Dir == "" {
		return noWorkspace(name)
	}
	if !IsCommand(name) {
		return usableFile(place, name)
	}
	command, err := c.command(place, name)
	if err != nil {
		return err
	}
	if command.Review != "" {
		err = c.findReviewer(command.Review)
	} else {
		_, err = command.program(place.Dir)
	}
	if err != nil {
		return cannotStart(name, err)
	}
	return nil
}

// Run runs a check in dir, which is place.Dir or a result of place.Worktree.
// Its definition always comes from place. Whatever goes wrong is told in the
// outcome.
func (c Catalog) Run(ctx context.Context, place workspace.Place, dir, name string) plan.CheckRun {
	began := time.Now()
	outcome := c.run(ctx, place, dir, name)
	outcome.Name = name
	outcome.DurationMS = time.Since(began).Milliseconds()
	outcome.Output = secret.End(outcome.Output, maxOutput)
	return outcome
}

func (c Catalog) run(ctx context.Context, place workspace.Place, dir, name string) plan.CheckRun {
	if place.Dir == "" || dir == "" {
		return notRun(noWorkspace(name))
	}
	if !IsCommand(name) {
		return runFileCheck(place, dir, name)
	}
	command, err := c.command(place, name)
	if err != nil {
		return notRun(err)
	}
	if command.Review != "" {
		return notRun(cannotStart(name, errNoWorkToReview))
	}
	outcome, err := command.execute(ctx, dir, c.KeyVariables)
	if err != nil {
		return notRun(cannotStart(name, err))
	}
	return outcome
}

func (c Catalog) command(place workspace.Place, name string) (Command, error) {
	if command, ok := c.Commands[name]; ok {
		return command, nil
	}
	// Ahead of the file, which may have been put back to a laxer content that was once trusted.
	kept, err := c.Kept(place)
	if command, ok := kept.Required[name]; ok || err != nil {
		return command, err
	}
	project, err := ReadProject(place)
	command, defined := project.Commands[name]
	if defined && c.Trusts(project) {
		return command, nil
	}
	choices := "file:PATH"
	if names := c.Names(place); len(names) > 0 {
		choices = strings.Join(names, ", ") + " and " + choices
	}
	why := fmt.Sprintf("there is no check named %q, and a check is a name, never a command line", name)
	switch {
	case !defined && (err == nil || errors.Is(err, fs.ErrNotExist)):
		why += " (a person can run `planstep init` to define one for the project's tests)"
	case defined:
		why = fmt.Sprintf("check %q is defined in %s, which is not trusted or has changed since it was: a person must run `planstep trust --workspace \"%s\"`", name, ProjectFile, place.Dir)
	default:
		why = fmt.Sprintf("there is no check named %q, and the project's checks cannot be read (%v)", name, err)
	}
	return Command{}, fmt.Errorf("%s. The checks here are: %s", why, choices)
}

func notRun(why error) plan.CheckRun {
	return plan.CheckRun{ExitCode: noExitCode, Output: why.Error()}
}

func noWorkspace(name string) error {
	return fmt.Errorf("check %q has no folder to run in, because there is no workspace: leave checks out, or ask a person to start planstep with --workspace", name)
}

func cannotStart(name string, cause error) error {
	return fmt.Errorf("check %q cannot start: %w", name, cause)
}

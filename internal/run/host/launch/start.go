package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/procgroup"
	"github.com/planstep/planstep/internal/sys/text"
)

// Role is why a host is started.
type Role string

// The roles.
const (
	Plan   Role = "plan"
	Step   Role = "step"
	Review Role = "review"
	Replan Role = "replan"
	Answer Role = "answer"
	Probe  Role = "probe"
)

// AgentVariable is set for a host that a run has started, to the agent that it works as.
const AgentVariable = "PLANSTEP_RUN_AGENT"

// ProbePrompt is a task that cannot fail, by which a host that is out of order is told from one that failed at its work.
const ProbePrompt = "Reply with the word OK, and use no tool.\n"

const (
	// partingTime is how long a host has to end its own children once it is told to stop.
	partingTime = 5 * time.Second
	// drainTime is how long output is awaited from a process that outlived the host.
	drainTime = time.Second
)

// Start is one start of a host.
type Start struct {
	Role                  Role
	PlanID, StepID, Agent string
	// Worker tells apart the hosts that run side by side, so that each can choose its ports.
	Worker int
	Dir    string
	// Prompt goes to standard input, where no text is a flag or meets a shell.
	Prompt string
	// Scratch is an absolute folder for this start alone.
	Scratch string
	// Server is named planstep, so it stands in for the entry that install wrote.
	Server hostsetup.Entry
	Access Access
	// Args are the user's own, which follow planstep's.
	Args    []string
	Timeout time.Duration
}

// command is a start as it is being prepared.
type command struct {
	*exec.Cmd
	start Start
	// given are the operator's and the user's arguments.
	given []string
}

// Run runs the host to its end. When ctx ends so does the host, and the Ending says what it had done by then.
// An error means that it could not be started.
func (h *Host) Run(ctx context.Context, start Start) (Ending, error) {
	limited, cancel := context.WithTimeout(ctx, start.Timeout)
	defer cancel()
	c := &command{Cmd: exec.CommandContext(limited, h.path), start: start, given: slices.Concat(h.args, start.Args)}
	c.Dir, c.Stdin, c.WaitDelay = start.Dir, strings.NewReader(start.Prompt), partingTime
	c.Cancel = func() error { return c.Process.Signal(syscall.SIGTERM) }
	c.Env = append(slices.DeleteFunc(c.Environ(), isApproversToken), start.variables()...)

	t := newTranscript(h.kind, cancel)
	err := h.kind.prepare(c)
	if err == nil {
		c.Args = append(c.Args, c.given...)
		err = c.run(t)
	}
	if err != nil && ctx.Err() == nil {
		return Ending{}, fmt.Errorf("%s cannot be started: %w", h.Title, err)
	}
	if h.kind.finish != nil && err == nil {
		h.kind.finish(t, c)
	}
	end := t.ending()
	end.TimedOut = ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded)
	if c.ProcessState != nil && !c.ProcessState.Success() {
		end.Exit = c.ProcessState.String()
	}
	return end, nil
}

func (c *command) run(t *transcript) (err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	read := make(chan struct{})
	go func() {
		defer close(read)
		t.readFrom(reader)
	}()
	c.Stdout = writer
	stderr, err := procgroup.Run(c.Cmd)
	writer.Close()
	select {
	case <-read:
	case <-time.After(drainTime):
		reader.Close()
		<-read
	}
	t.stderr = stderr
	return err
}

func isApproversToken(variable string) bool { return strings.HasPrefix(variable, "PLANSTEP_TOKEN=") }

func (s Start) variables() []string {
	return []string{
		AgentVariable + "=" + s.Agent, "PLANSTEP_RUN_PLAN=" + s.PlanID, "PLANSTEP_RUN_STEP=" + s.StepID,
		"PLANSTEP_RUN_WORKER=" + strconv.Itoa(s.Worker), "PLANSTEP_RUN_ROLE=" + string(s.Role),
	}
}

func (c *command) add(args ...string) { c.Args = append(c.Args, args...) }

// unlessGiven adds a flag that a host refuses to get twice, unless the user gives it under one of its names.
func (c *command) unlessGiven(flag string, names ...string) {
	if !slices.ContainsFunc(c.given, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	}) {
		c.add(flag)
	}
}

func (c *command) scratch(name string) string { return filepath.Join(c.start.Scratch, name) }

// serverFile writes a list of the one server, with any keys of a host's own.
func (c *command) serverFile(entry members) (string, error) {
	entry["type"], entry["command"], entry["args"] = "stdio", c.start.Server.Command, c.start.Server.Args
	path := c.scratch("mcp.json")
	return path, os.WriteFile(path, text.JSON(members{"mcpServers": members{"planstep": entry}}), 0o600)
}

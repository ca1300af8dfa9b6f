// Package host has a host do the work of `planstep run`. It starts the host afresh for each piece of work,
// and serves it planstep's tools from the run's own process, held to that piece.
package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/procgroup"
	"github.com/planstep/planstep/internal/sys/text"
)

// AgentVariable is set for a host that a run has started, to the agent that it works as.
const AgentVariable = "PLANSTEP_RUN_AGENT"

const (
	// lastWordsBytes is how much of a host's output is quoted.
	lastWordsBytes = 600
	// partingTime is how long a host has to end its own children once it is told to stop.
	partingTime = 5 * time.Second
	trialLimit  = 2 * time.Minute
)

// Options say how the host is run.
type Options struct {
	Name string
	// Args are the user's own, which follow planstep's.
	Args []string
	// Timeout bounds one start of the host.
	Timeout time.Duration
	// Revisions is how many of its starts may revise the plan.
	Revisions int
	// Progress is told what happens in lines that are safe to print.
	Progress func(string)
}

// Host does one piece of work at a time.
type Host struct {
	Options
	app     *app.App
	kind    kind
	title   string
	program string
}

// New finds the host's program, and starts nothing.
func New(a *app.App, options Options) (*Host, error) {
	at := slices.IndexFunc(kinds, func(k kind) bool { return strings.EqualFold(k.name, options.Name) })
	if at < 0 {
		return nil, fmt.Errorf("--host must be one of %s, not %s.%s",
			strings.Join(Names(), ", "), text.Quote(options.Name), text.Suggest(options.Name, Names()))
	}
	known, err := hostsetup.Find(options.Name)
	if err != nil {
		return nil, err
	}
	h := &Host{Options: options, app: a, kind: kinds[at], title: known.Title}
	if h.program, err = exec.LookPath(h.kind.program); err != nil {
		return nil, fmt.Errorf("%s cannot be started: the program %s is not on PATH", h.title, h.kind.program)
	}
	// No other agent may take a step while the host is still at work on it.
	a.Engine.Lease = max(a.Engine.Lease, options.Timeout+time.Minute)
	return h, nil
}

// ending is how one start of the host ended.
type ending struct {
	state    *os.ProcessState
	timedOut bool
	// connected is false if the host never loaded planstep's tools.
	connected bool
	lastWords string
}

// describe says how the host left something undone.
func (h *Host) describe(end ending, undone string) string {
	how := "exited"
	if end.timedOut {
		how = fmt.Sprintf("was ended after %s (--step-timeout)", h.Timeout)
	} else if !end.state.Success() {
		how = fmt.Sprintf("stopped (%s)", end.state)
	}
	account := fmt.Sprintf("%s %s without %s.", h.title, how, undone)
	if !end.connected {
		account += " It never loaded planstep's tools."
	}
	return account + end.quote()
}

func (end ending) quote() string {
	if end.lastWords == "" {
		return ""
	}
	return " Its output ends: " + end.lastWords
}

// start runs the host to its end. The prompt goes to its standard input, where no text is a flag or meets a shell.
func (h *Host) start(ctx context.Context, t *task, prompt string, limit time.Duration) (ending, error) {
	scratch, err := os.MkdirTemp("", "planstep-run-")
	if err != nil {
		return ending{}, err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil {
		return ending{}, err
	}
	line, err := listen(ctx, t.server, scratch)
	if err != nil {
		return ending{}, err
	}
	defer line.close()
	defer context.AfterFunc(ctx, h.app.Interrupt)() // so that no call is left waiting for a check

	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(limited, h.program)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = t.dir, strings.NewReader(prompt), partingTime
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), isApproversToken), AgentVariable+"="+t.agent)
	if err := h.kind.prepare(launch{Cmd: cmd, scratch: scratch, server: line.entry}); err != nil {
		return ending{}, fmt.Errorf("%s cannot be started: %w", h.title, err)
	}
	cmd.Args = append(cmd.Args, h.Args...)
	output, err := procgroup.Run(cmd)
	if ctx.Err() != nil {
		return ending{}, context.Cause(ctx)
	} else if err != nil {
		return ending{}, fmt.Errorf("%s cannot be started: %w", h.title, err)
	}
	return ending{
		state: cmd.ProcessState, timedOut: limited.Err() != nil, connected: line.used.Load(), lastWords: h.lastWords(output),
	}, nil
}

func isApproversToken(variable string) bool { return strings.HasPrefix(variable, "PLANSTEP_TOKEN=") }

// clutter is colour codes, and the frames of a stack trace, which would push its cause out of a quote.
var clutter = text.LazyRegexp(`\x1b\[[0-9;]*m|(?m:^[ \t]+at .*$)`)

func (h *Host) lastWords(output string) string {
	words := text.Line(clutter().ReplaceAllString(output, ""))
	return strings.TrimSpace(strings.ToValidUTF8(words[max(0, len(words)-lastWordsBytes):], ""))
}

// checkHealth tells a host that is out of order from one that failed at its work. Hosts word a missing sign-in,
// a spent quota and a wrong flag in ways that change, so after a failure it is given a task that cannot fail.
func (h *Host) checkHealth(ctx context.Context, failed *task, end ending) error {
	if end.timedOut || end.state.Success() {
		return nil
	}
	trial, err := h.start(ctx, h.newTask("", failed.dir, failed.agent), trialPrompt, min(h.Timeout, trialLimit))
	if err != nil || !trial.timedOut && trial.state.Success() {
		return err
	}
	return fmt.Errorf("%s cannot start or sign in (%s), so no attempt was counted.%s\n"+
		"Check that `%s` works here by itself; flags for it go after --", h.title, end.state, end.quote(), h.kind.program)
}

// undone is the error for work other than a step that the host did not finish.
func (h *Host) undone(ctx context.Context, t *task, end ending, what string) error {
	if err := h.checkHealth(ctx, t, end); err != nil {
		return err
	}
	return errors.New(h.describe(end, what))
}

func (h *Host) tell(format string, args ...any) {
	h.Progress(text.Clip(text.Line(fmt.Sprintf(format, args...)), 400))
}

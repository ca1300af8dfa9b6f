// Package notify tells a person who has walked away, through a command of the operator's.
package notify

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/sys/childenv"
	"github.com/planstep/planstep/internal/sys/procgroup"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
)

// The events.
const (
	NeedsPerson = "needs_person"
	RunPaused   = "run_paused"
	RunEnded    = "run_ended"
)

const (
	// timeout bounds one start of the command, and the wait for all of them when planstep ends.
	timeout = 10 * time.Second
	// mostWaiting bounds the events that queue behind a slow command.
	mostWaiting = 100
)

// Event goes to the command's standard input as one line of JSON, where no text meets a shell.
type Event struct {
	Event  string `json:"event"`
	PlanID string `json:"plan_id"`
	StepID string `json:"step_id"`
	Text   string `json:"text"`
}

// Notifier starts the command once for each event, in order, and makes nobody wait. A nil one does nothing.
type Notifier struct {
	command []string
	ctx     context.Context
	stop    context.CancelFunc

	mu sync.Mutex
	// last is closed when the latest event has been sent.
	last    chan struct{}
	waiting int
}

// New returns nil if there is no command.
func New(command []string) *Notifier {
	if len(command) == 0 {
		return nil
	}
	n := &Notifier{command: command, last: make(chan struct{})}
	n.ctx, n.stop = context.WithCancel(context.Background())
	close(n.last)
	return n
}

// Send returns at once. A failure is only a line on standard error.
func (n *Notifier) Send(event Event) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.waiting == mostWaiting {
		return
	}
	before, done := n.last, make(chan struct{})
	n.last = done
	n.waiting++
	go func() {
		defer close(done)
		<-before
		if err := n.run(event); err != nil {
			fmt.Fprintln(os.Stderr, "Warning: the notify command failed:", text.Clip(text.Line(err.Error()), 400))
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		n.waiting--
	}()
}

func (n *Notifier) run(event Event) error {
	ctx, cancel := context.WithTimeout(n.ctx, timeout)
	defer cancel()
	event.Text = secret.Mask(event.Text) // it often leaves the machine
	cmd := exec.CommandContext(ctx, n.command[0], n.command[1:]...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(append(text.JSON(event), '\n')), time.Second
	cmd.Env = childenv.Filter(os.Environ(), nil)
	output, err := procgroup.Run(cmd)
	if err == nil && !cmd.ProcessState.Success() {
		err = fmt.Errorf("%s. %s", cmd.ProcessState, output)
	}
	return err
}

// Close waits a little for the events that are still to be sent.
func (n *Notifier) Close() {
	if n == nil {
		return
	}
	n.mu.Lock()
	last := n.last
	n.mu.Unlock()
	defer time.AfterFunc(timeout, n.stop).Stop()
	<-last
}

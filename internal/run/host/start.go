package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/planstep/planstep/internal/run/host/launch"
)

// A host whose work is over gets this long to end its turn by itself, and so to say what it has cost.
const lastWordsTime = 10 * time.Second

const probeLimit = 2 * time.Minute

// ending is how one start of the host ended.
type ending struct {
	launch.Ending
	// connected is false if the host never loaded planstep's tools.
	connected bool
}

// start runs the host to its end, within the budget. With the error of ctx, the ending says how far it had come.
func (w *Worker) start(ctx context.Context, t *task, prompt string) (ending, error) {
	scratch, err := os.MkdirTemp("", "planstep-run-")
	if err != nil {
		return ending{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if scratch, err = filepath.Abs(scratch); err != nil {
		return ending{}, err
	}
	line, err := listen(ctx, t.server, scratch)
	if err != nil {
		return ending{}, err
	}
	defer line.close()
	if w.Access.Level != launch.ReadOnly { // a reviewer is itself a check, and may be cancelled alone
		defer context.AfterFunc(ctx, w.app.Interrupt)() // so that no call is left waiting for a check
	}

	start := launch.Start{
		Role: t.role, PlanID: t.planID, StepID: t.stepID, Agent: t.agent, Worker: t.slot, Dir: t.dir, Prompt: prompt,
		Scratch: scratch, Server: line.entry, Access: w.Access, Args: w.Args, Timeout: w.Timeout,
	}
	if t.role != launch.Step && w.Access.Level != launch.Configured {
		start.Access = launch.Access{Level: launch.ReadOnly}
	}
	if t.role == launch.Probe {
		start.Timeout = min(w.Timeout, probeLimit)
	}
	if ctx.Err() != nil {
		return ending{}, context.Cause(ctx)
	}
	if err := w.Meter.Admit(string(t.role)); err != nil {
		return ending{}, err
	}
	needed, dismiss := context.WithCancel(ctx)
	defer dismiss()
	go func() {
		select {
		case grace := <-t.over:
			time.AfterFunc(grace, dismiss)
		case <-needed.Done():
		}
	}()
	end, err := w.host.Run(needed, start)
	w.Meter.Add(string(t.role), end.Usage)
	if t.called.Load() || end.Answered && end.Usage.Tokens() != nil {
		end.Answered = true
		w.hasWorked.Store(true)
	}
	return ending{end, line.used.Load()}, cmp.Or(context.Cause(ctx), err)
}

// describe says how the host left something undone.
func (w *Worker) describe(end ending, undone string) string {
	how := "exited"
	if end.TimedOut {
		how = fmt.Sprintf("was ended after %s (--step-timeout)", w.Timeout)
	} else if end.Exit != "" {
		how = fmt.Sprintf("stopped (%s)", end.Exit)
	}
	account := fmt.Sprintf("%s %s without %s.", w.host.Title, how, undone)
	if !end.connected {
		account += " It never loaded planstep's tools."
	}
	return account + end.quote()
}

func (end ending) quote() string {
	if end.LastWords == "" {
		return ""
	}
	return " Its output ends: " + end.LastWords
}

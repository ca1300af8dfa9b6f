package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host/launch"
)

// This file tells a host that is out of order from one that failed at its work.

// checkHealth is for a start that left its work undone. It returns nil if the host was not at fault, a *run.Outage
// if that is worth waiting out, and any other error if the run cannot go on.
func (w *Worker) checkHealth(ctx context.Context, end ending) error {
	// Only a host whose events are read, as its tokens show, can be believed when it ends in good order.
	inOrder := end.Answered && end.Exit == "" && !end.TimedOut && end.Usage.Tokens() != nil
	if end.Outage == nil && inOrder {
		return nil
	}
	if end.Outage == nil {
		probed, err := w.probe(ctx)
		if err != nil || probed.passed() {
			return err
		}
		end.Outage, end.LastWords = probed.Outage, cmp.Or(end.LastWords, probed.LastWords)
	}
	// A host may sign in by the flags after --, which a reviewer does not get. No wait mends that.
	neverSignedIn := end.Outage != nil && end.Outage.Kind == launch.SignIn && w.hasReviewed != nil && !w.hasReviewed.Load()
	if w.hasWorked.Load() && !neverSignedIn || end.Outage != nil && end.Outage.Kind == launch.Limit {
		return w.outage(end)
	}
	flags := "flags for it go after --"
	if w.Access.Level == launch.ReadOnly {
		flags = "a reviewer gets none of the flags after --"
	}
	return fmt.Errorf("%s cannot start or sign in, so no attempt was counted. %s\n"+
		"Check that `%s` works here by itself; %s", w.host.Title, w.outage(end).Reason, w.host.Program, flags)
}

// Probe gives the host a task that cannot fail.
func (w *Worker) Probe(ctx context.Context) error {
	probed, err := w.probe(ctx)
	if err != nil || probed.passed() {
		return err
	}
	return w.outage(probed)
}

func (w *Worker) probe(ctx context.Context) (ending, error) {
	t, err := w.newTask(ctx, launch.Probe, "")
	if err != nil {
		return ending{}, err
	}
	end, err := w.start(ctx, t, launch.ProbePrompt)
	if end.passed() {
		w.hasWorked.Store(true)
	}
	return end, err
}

// passed is for a probe. Hosts exit with 0 after a fault too, so only an answer counts.
func (end ending) passed() bool { return end.Answered && end.Outage == nil }

func (w *Worker) outage(end ending) *run.Outage {
	if end.Outage == nil {
		return &run.Outage{Reason: fmt.Sprintf("%s does not answer.%s", w.host.Title, end.quote())}
	}
	reason := fmt.Sprintf("%s reports %s. %s", w.host.Title, end.Outage.Kind, end.Outage.Text)
	return &run.Outage{Reason: strings.TrimSpace(reason), Until: end.Outage.Until}
}

// undone is the error for work other than a step that the host did not finish.
func (w *Worker) undone(ctx context.Context, end ending, what string) error {
	return cmp.Or(w.checkHealth(ctx, end), errors.New(w.describe(end, what)))
}

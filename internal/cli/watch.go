package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

func newWatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [PLAN]",
		Short: "Follow a plan until it closes",
		Long: "Follow a plan until it closes, or until q or Ctrl-C. A terminal is redrawn; a pipe gets the plan and " +
			"then each new event. With --json it gets every event from the first, one to a line. " +
			"It waits out a store that is unavailable, and fails if the plan is deleted.",
	}
	addJSONFlag(cmd)
	return planArgs{0, 0, toRead}.bind(cmd, watch)
}

func watch(cmd *cobra.Command, a *app.App, planID string, _ []string) error {
	whole, err := a.Engine.WholePlan(cmd.Context(), planID, "")
	if err != nil {
		return err
	}
	w := &watcher{engine: a.Engine, plan: whole, out: cmd.OutOrStdout()}
	switch screen := display.Of(w.out); {
	case wantsJSON(cmd):
		return w.stream(cmd, 0, jsonLines)
	case screen.Height > 0:
		return w.redraw(cmd)
	default:
		fmt.Fprintln(w.out, screen.Plan(whole))
		return w.stream(cmd, len(whole.History),
			func(events []plan.Event) (string, error) { return screen.History(events), nil })
	}
}

type watcher struct {
	engine *engine.Engine
	plan   *engine.WholePlan
	out    io.Writer
}

// follow calls show at every look, until the plan closes or ctx ends. It
// outlasts a store that is out of order, and passes the cause on as trouble.
func (w *watcher) follow(ctx context.Context, show func(trouble string) error) error {
	const interval = 250 * time.Millisecond
	for trouble := ""; ; {
		if err := show(trouble); err != nil || w.plan.State.Closed() {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		changed, err := w.engine.WholePlan(ctx, w.plan.ID, w.plan.Version)
		switch problems := plan.Problems(err); {
		case err == nil:
			w.plan, trouble = cmp.Or(changed, w.plan), ""
		case ctx.Err() != nil:
			return nil
		case problems.Has(plan.StoreUnavailable):
			trouble = failureLine(err)
		case problems.Has(plan.UnknownPlan):
			return fmt.Errorf("plan %s has been deleted", w.plan.ID)
		default:
			return err
		}
	}
}

// redraw keeps the plan on a terminal, and leaves its last state in the scrollback.
func (w *watcher) redraw(cmd *cobra.Command) error {
	ctx, restore := quitOnKey(cmd)
	fmt.Fprint(w.out, display.EnterFrames)
	type look struct {
		screen           display.Screen
		version, trouble string
	}
	var drawn look
	err := w.follow(ctx, func(trouble string) (err error) {
		if now := (look{display.Of(w.out), w.plan.Version, trouble}); now != drawn {
			drawn = now
			_, err = io.WriteString(w.out, now.screen.Frame(w.plan, trouble))
		}
		return err
	})
	restore()
	fmt.Fprint(w.out, display.LeaveFrames, drawn.screen.Plan(w.plan))
	return err
}

// stream prints each event after the first few, which have been seen.
func (w *watcher) stream(cmd *cobra.Command, seen int, format func([]plan.Event) (string, error)) error {
	var reported string
	return w.follow(cmd.Context(), func(trouble string) error {
		if trouble != reported && trouble != "" {
			fmt.Fprintln(cmd.ErrOrStderr(), text.Line(trouble), "Still watching.")
		}
		// A history is shorter than before if a backup has been restored.
		printed, err := format(w.plan.History[min(seen, len(w.plan.History)):])
		reported, seen = trouble, len(w.plan.History)
		if err == nil && printed != "" {
			_, err = io.WriteString(w.out, printed)
		}
		return err
	})
}

func jsonLines(events []plan.Event) (string, error) {
	var lines bytes.Buffer
	for _, event := range events {
		indented, err := export.JSON(event)
		if err == nil {
			err = json.Compact(&lines, []byte(indented))
		}
		if err != nil {
			return "", err
		}
		lines.WriteByte('\n')
	}
	return lines.String(), nil
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile/link"
	"github.com/planstep/planstep/internal/planfile/markdown"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// runTask is what a run is given to do: a stored plan, or else a goal.
type runTask struct {
	planID, goal string
	// file is the absolute path that the goal was read from, if it was.
	file string
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

var namesAPlanFile = text.LazyRegexp(`(?i)^\S+\.(md|markdown|txt|jsonl?|ya?ml)$`)

// task reads the command's TASK, or its --resume.
func (f *runFlags) task(cmd *cobra.Command, a *app.App, args []string) (task runTask, err error) {
	switch {
	case f.resume == planLeftOut:
		task.planID, err = workspacePlan(cmd, a, toChange)
	case f.resume != "":
		task.planID, err = a.Engine.Resolve(cmd.Context(), f.resume)
	case args[0] != "-" && isFile(args[0]):
		if task, err = f.taskInFile(cmd, a, args[0]); err != nil {
			err = aboutFile(args[0], err)
		}
	case namesAPlanFile().MatchString(args[0]):
		err = fmt.Errorf("there is no file %s", text.Quote(args[0]))
	default:
		task.goal, err = argumentOrInput(cmd, args[0])
	}
	return task, err
}

// taskInFile links a plan file, or finds the plan that it is linked to. A file with no tasks is a goal.
func (f *runFlags) taskInFile(cmd *cobra.Command, a *app.App, name string) (task runTask, err error) {
	if task.file, err = filepath.Abs(name); err != nil {
		return task, err
	}
	request := syncRequest(cmd, task.file)
	request.Charter = f.draft
	report, err := a.Links.Sync(cmd.Context(), request)
	if errors.Is(err, markdown.ErrNoPlan) {
		return goalInFile(cmd.Context(), a, task)
	} else if err != nil {
		return task, err
	}
	printWarnings(cmd, report.Warnings)
	isOpen := func(p link.Synced) bool { return !p.State.Closed() }
	chosen := report.Plans[max(0, slices.IndexFunc(report.Plans, isOpen))]
	fmt.Fprint(cmd.ErrOrStderr(), describeSynced(chosen))
	if len(report.Plans) > 1 {
		fmt.Fprintln(cmd.ErrOrStderr(), "The file has several plans, and each run takes the first that is open.")
	}
	return runTask{planID: chosen.PlanID}, nil
}

// goalInFile finds the open plan that an earlier run wrote from the same text, if there is one.
func goalInFile(ctx context.Context, a *app.App, task runTask) (runTask, error) {
	content, err := textfile.Read(task.file)
	if err != nil {
		return task, err
	}
	if task.goal = strings.TrimSpace(string(content)); task.goal == "" || len(task.goal) > validate.MaxTextBytes {
		return task, fmt.Errorf("it has no tasks, so it is to be planned from, which takes some text of at most %d KiB",
			validate.MaxTextBytes>>10)
	}
	open, err := a.Engine.List(ctx, engine.Query{Here: true, Open: true})
	for _, header := range open {
		err = cmp.Or(err, a.Engine.View(ctx, header.ID, func(p *plan.Plan, _ time.Time) error {
			if task.planID == "" && p.Charter().Goal == task.goal {
				task.planID = p.ID
			}
			return nil
		}))
	}
	return task, err
}

// deadline is the value of --until.
type deadline struct{ at *time.Time }

func (d deadline) Type() string { return "time" }

func (d deadline) String() string { return "" }

func (d deadline) Set(given string) (err error) {
	*d.at, err = parseDeadline(given, time.Now().Round(0))
	return err
}

// parseDeadline reads a duration, the next time that a clock shows something, or a date and time.
func parseDeadline(given string, now time.Time) (time.Time, error) {
	if duration, err := time.ParseDuration(given); err == nil && duration > 0 {
		return now.Add(duration), nil
	}
	for _, layout := range []string{"15:04", time.TimeOnly, "3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, strings.ToLower(strings.ReplaceAll(given, " ", ""))); err == nil {
			hour, minute, second := clock.Clock()
			at := time.Date(now.Year(), now.Month(), now.Day(), hour, minute, second, 0, now.Location())
			if !at.After(now) {
				at = at.AddDate(0, 0, 1)
			}
			return at, nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, given, now.Location()); err == nil && at.After(now) {
			return at, nil
		}
	}
	return now, errors.New(`it must lie ahead, and be written like 07:00, 8h or "2030-01-31 07:00"`)
}

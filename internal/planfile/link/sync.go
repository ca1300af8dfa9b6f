package link

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/template"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// Request asks for a file to be linked, or read again.
type Request struct {
	// Path is absolute, or from the worktree's root.
	Path string
	// ByAgent gives the file no favours when it is first read.
	ByAgent bool
	// Charter may give a new plan another goal, more constraints, or the need for approval.
	Charter plan.Draft
	// Confirm, if a person can be asked, returns nil if they agree to the edits, which are then their own.
	// Its error ends the sync with nothing changed. Without it no step is reopened or dropped.
	Confirm func([]Edit) error
	// Via says where that person is: "on the command line", say.
	Via string
}

// Report is the outcome of Sync.
type Report struct {
	File     string       `json:"file"`
	Format   draft.Format `json:"format"`
	Plans    []Synced     `json:"plans"`
	Warnings []string     `json:"warnings"`
}

// Synced is one of a file's plans. Its Effect is Repeated if nothing changed.
type Synced struct {
	PlanID   string     `json:"plan_id"`
	Goal     string     `json:"goal"`
	State    plan.State `json:"state"`
	Revision int        `json:"revision"`
	Done     int        `json:"done"`
	Total    int        `json:"total"`
	Skips    int        `json:"skips,omitempty"`
	Created  bool       `json:"created,omitempty"`
	Ticked   []string   `json:"ticked,omitempty"`
	// First is the step that is ready next, or else waits for a person.
	First *plan.StepRef `json:"first,omitempty"`
	plan.Effect
}

// Sync links each plan of a file, or brings in all that has changed in one that is linked.
func (s *Service) Sync(ctx context.Context, request Request) (Report, error) {
	if err := s.Engine.Require(engine.Executor); err != nil {
		return Report{}, err
	}
	dir, name, err := s.locate(request.Path)
	if err != nil {
		return Report{}, err
	}
	if err := s.Engine.MayLink(ctx, dir, name); err != nil {
		return Report{}, err
	}
	run := &syncing{Service: s, Request: request, dir: dir, name: name, ignored: isIgnored(ctx, dir, name)}
	question, err := run.attempt(ctx)
	if question != nil { // no lock is held while a person thinks
		if err := request.Confirm(question); err != nil {
			return Report{}, err
		}
		run.agreed = question
		if question, err = run.attempt(ctx); question != nil {
			err = errors.New("it or its plan changed while you were asked, so nothing was brought in; sync it again")
		}
	}
	if err != nil {
		return Report{}, err
	}
	report := run.report
	marker := &Service{s.Engine.WithWarnings(func(w string) { report.Warnings = append(report.Warnings, w) })}
	for i := range report.Plans {
		synced := &report.Plans[i]
		marker.Mark(ctx, run.copyOf(synced.PlanID))
		err := s.Engine.View(ctx, synced.PlanID, func(p *plan.Plan, now time.Time) error {
			synced.Goal, synced.State, synced.Revision = p.Headline, p.State, p.Revision
			synced.Done, synced.Total, synced.Skips = p.Done, p.Total, p.Skipped
			if (synced.Repeated || !request.ByAgent) && slices.ContainsFunc(p.Findings().Counting(), isEditInFile) {
				report.Warnings = append(report.Warnings, "Some of the file's edits came in unconfirmed. "+
					s.Engine.Word("The user confirms", "Confirm")+" them with `planstep approve "+p.ID+"`.")
			}
			synced.First = p.NextUp(now)
			return nil
		})
		if err != nil {
			return Report{}, err
		}
	}
	return report, nil
}

func isEditInFile(f plan.Finding) bool { return f.Kind == plan.FindingEditedInFile }

// locate returns the worktree that a file lies in, and its path from there.
func (s *Service) locate(path string) (dir, name string, err error) {
	place := s.Engine.Place
	if place.Dir == "" {
		return "", "", errors.New("there is no workspace here, and a linked file must lie in one")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(place.Dir, path)
	}
	outside := fmt.Errorf("it must lie inside the workspace %s, links resolved; copy it there", place.Dir)
	resolved, err := filepath.EvalSymlinks(path)
	if _, inside := workspace.Rel(place.Dir, path); err != nil && !inside {
		return "", "", outside
	} else if errors.Is(err, fs.ErrNotExist) {
		return "", "", fmt.Errorf("there is no such file in %s", place.Dir)
	} else if err != nil {
		return "", "", err
	}
	if dir, err = place.Worktree(filepath.Dir(resolved)); err != nil {
		return "", "", outside
	}
	name, inside := workspace.Rel(dir, resolved)
	if name = filepath.ToSlash(name); !inside {
		return "", "", outside
	} else if isTemplate(name) {
		return "", "", errors.New("it is a template, which marks would spoil; start a plan from it by its name")
	}
	return dir, name, nil
}

func isTemplate(name string) bool { return strings.HasPrefix(name, template.ProjectFolder+"/") }

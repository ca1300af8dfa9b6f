package link

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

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
	Created  bool       `json:"created,omitempty"`
	Ticked   []string   `json:"ticked,omitempty"`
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
	unlock, err := lock(ctx, s.Engine.Place.Workspace, dir)
	if err != nil {
		return Report{}, err
	}
	report, err := s.syncHeld(ctx, request, dir, name)
	unlock()
	if err != nil {
		return Report{}, err
	}
	marker := Service{Engine: s.Engine.WithWarnings(func(w string) { report.Warnings = append(report.Warnings, w) })}
	for i := range report.Plans {
		synced := &report.Plans[i]
		marker.Mark(ctx, engine.Copy{PlanID: synced.PlanID, Dir: dir})
		h, _, err := s.peek(ctx, engine.Copy{PlanID: synced.PlanID})
		if err != nil {
			return Report{}, err
		}
		synced.Goal, synced.State, synced.Revision = h.Headline, h.State, h.Revision
		synced.Done, synced.Total = h.Done, h.Total
	}
	return report, nil
}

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
	} else if strings.HasPrefix(name, template.ProjectFolder+"/") {
		return "", "", errors.New("it is a template, which marks would spoil; start a plan from it by its name")
	}
	return dir, name, nil
}

func (s *Service) syncHeld(ctx context.Context, request Request, dir, name string) (Report, error) {
	c, err := s.readLocked(dir, name)
	if err != nil {
		return Report{}, err
	}
	file, err := c.parse(s.Engine.Place.Workspace, name, false)
	if err != nil {
		return Report{}, err
	}
	linked, err := s.Engine.LinkedTo(ctx, name)
	if err != nil {
		return Report{}, err
	}
	candidates := make([][]string, len(file.Plans))
	for _, h := range linked {
		if nth := file.Index(h.FilePart); nth >= 0 {
			candidates[nth] = append(candidates[nth], h.ID)
		}
	}
	report := Report{File: name, Format: file.Format, Warnings: []string{}}
	var unlinked []int
	var remarks []string
	for nth := range file.Plans {
		st, err := s.linkedPlan(ctx, candidates[nth], dir, c)
		if err == nil && st != nil {
			remarks, err = s.syncPlan(ctx, request.Charter, st, c, &report)
		} else {
			unlinked = append(unlinked, nth)
		}
		if err != nil {
			return Report{}, err
		}
	}
	if unlinked == nil {
		report.Warnings = append(report.Warnings, remarks...)
		return report, nil
	}
	err = s.link(ctx, request, dir, c, unlinked, &report)
	return report, err
}

// syncPlan brings in all of a copy's edits to one plan. It returns the remarks on the file as a whole.
func (s *Service) syncPlan(
	ctx context.Context, charter plan.Draft, st *state, c content, report *Report,
) (remarks []string, _ error) {
	if charter.Approval && !st.header.Approval || !strings.Contains(st.charter.Constraints, charter.Constraints) {
		return nil, plan.Refuse(plan.InvalidArguments, "file", "It is already plan %s, which constraints and approval "+
			"would not reach. Send file alone to go on with that plan, or steps to make another.", st.PlanID)
	}
	if charter.Goal != "" && charter.Goal != st.charter.Goal {
		report.Warnings = append(report.Warnings, "The file was already linked, so goal was not used.")
	}
	v, err := st.parse(c, true)
	if err != nil {
		return nil, err
	}
	if st.isOtherWork(v) {
		report.Warnings = append(report.Warnings, fmt.Sprintf("Few of the file's items were those of plan %s, which "+
			"it has revised. For a plan of its own, abandon that one and link the file again.", st.PlanID))
	}
	outcome, err := s.follow(ctx, st, v, true, nil)
	report.Plans = append(report.Plans, Synced{PlanID: st.PlanID, Ticked: outcome.ticked, Effect: outcome.Effect})
	report.Warnings = append(report.Warnings, outcome.warnings...)
	return slices.Concat(v.file.Doubts, v.file.Repairs), err
}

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
	"github.com/planstep/planstep/internal/planfile"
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
	File     string          `json:"file"`
	Format   planfile.Format `json:"format"`
	Plans    []Synced        `json:"plans"`
	Warnings []string        `json:"warnings"`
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
	if err := s.Engine.Require(ctx, engine.Executor); err != nil {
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
	ctx, heard := Listen(ctx)
	for i := range report.Plans {
		synced := &report.Plans[i]
		s.Mark(ctx, engine.Copy{PlanID: synced.PlanID, Dir: dir})
		h, _, err := s.peek(ctx, engine.Copy{PlanID: synced.PlanID})
		if err != nil {
			return Report{}, err
		}
		synced.Goal, synced.State, synced.Revision = h.Headline, h.State, h.Revision
		synced.Done, synced.Total = h.Done, h.Total
	}
	report.Warnings = append(report.Warnings, heard()...)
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
	c, err := read(dir, name)
	if err != nil {
		return Report{}, err
	}
	file, err := parse(c.data, s.Engine.Place.Workspace, name, false)
	if err != nil {
		return Report{}, err
	}
	linked, err := s.Engine.LinkedTo(ctx, name)
	if err != nil {
		return Report{}, err
	}
	report := Report{File: name, Format: file.Format, Warnings: []string{}}
	var unlinked []int
	for nth, part := range file.Names {
		st, err := s.linkedPlan(ctx, linked, dir, part, c)
		if err != nil {
			return Report{}, err
		} else if st == nil {
			unlinked = append(unlinked, nth)
			continue
		}
		outcome, err := s.follow(ctx, st, true, nil)
		if err != nil {
			return Report{}, err
		}
		report.Plans = append(report.Plans, Synced{PlanID: st.PlanID, Ticked: outcome.ticked, Effect: outcome.Effect})
		report.Warnings = append(report.Warnings, outcome.warnings...)
	}
	if unlinked != nil {
		err = s.link(ctx, request, dir, c, unlinked, &report)
	}
	return report, err
}

// linkedPlan returns the state of the plan that a part of the file belongs to, or nil. A closed plan that has
// less than half in common with the file is not it: the name has been used again for other work.
func (s *Service) linkedPlan(ctx context.Context, linked []plan.Header, dir, part string, c content) (*state, error) {
	at := slices.IndexFunc(linked, func(h plan.Header) bool { return h.FilePart == part })
	if at < 0 {
		return nil, nil
	}
	st, err := s.load(ctx, engine.Copy{PlanID: linked[at].ID, Dir: dir})
	if err != nil || !st.header.State.Closed() {
		return st, err
	}
	v, err := st.parse(c, false)
	if err != nil {
		return nil, err
	}
	common := 0
	for at, was := range v.was {
		if was != nil && was.Title == v.items()[at].Title {
			common++
		}
	}
	if 2*common < min(len(v.was), len(st.catalogue.Entries)) {
		return nil, nil
	}
	return st, nil
}

package link

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// mostArrivals bounds the files that are read in search of one that has moved.
const mostArrivals = 30

// find returns a plan's copy in a worktree, also if it has been moved. Its caller holds the lock.
func (s *Service) find(ctx context.Context, st *state) (*content, error) {
	for _, name := range append([]string{st.header.File}, st.whereabouts.Names...) {
		if c, err := s.readLocked(ctx, st.dir, name); !errors.Is(err, errMissing) {
			return c, err
		}
	}
	// A file that was there beside the linked one, such as its template, is not where that has gone.
	names := slices.DeleteFunc(arrivals(ctx, st.dir, st.charter.FirstCommit), func(name string) bool {
		return path.Ext(name) != path.Ext(st.header.File) || isTemplate(name)
	})
	namesakes := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return path.Base(name) != path.Base(st.header.File)
	})
	for _, names := range [][]string{namesakes, names} {
		var found []*content
		for _, name := range names[:min(len(names), mostArrivals)] {
			if c, err := read(ctx, st.dir, name); err == nil && st.movedTo(c) {
				if linked, err := s.Engine.LinkedTo(ctx, name); err == nil && linked == nil {
					found = append(found, c)
				}
			}
		}
		if len(found) == 1 && st.isMissing() { // an editor may have had it away only for the moment of a save
			return found[0], nil
		}
	}
	return nil, errMissing
}

func (st *state) isMissing() bool { return isMissing(st.dir, st.header.File) }

func isMissing(dir, name string) bool { return isGone(filepath.Join(dir, filepath.FromSlash(name))) }

// movedTo reports whether a file of another name is the plan's. With no name to go by, it takes more than a likeness.
func (st *state) movedTo(c *content) bool {
	v, err := st.parse(c, false)
	if err != nil {
		return false
	}
	l := st.likeness(v)
	return !l.isOtherWork() && !l.newTitle && (l.ticksKept || l.differences == 0)
}

// firstName is the path that the file was linked by. A file with no title has its goal from that.
func (st *state) firstName() string {
	if len(st.whereabouts.Names) > 0 {
		return st.whereabouts.Names[0]
	}
	return st.header.File
}

// noteName links the plan to the path at which its file was found. Other worktrees may still have it at an older one.
func noteName(p *plan.Plan, call plan.Call, name string) {
	if p.File == name {
		return
	}
	w := note[whereabouts](p.FileNote(whereaboutsKey))
	for _, each := range []string{p.File, name} {
		if !slices.Contains(w.Names, each) {
			w.Names = append(w.Names, each)
		}
	}
	p.File = name
	p.KeepFileNote(call, whereaboutsKey, text.JSON(w))
}

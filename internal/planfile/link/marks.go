package link

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/inplace"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Mark implements engine.Files.
func (s *Service) Mark(ctx context.Context, of engine.Copy) {
	header, _, err := s.peek(ctx, of)
	if err == nil {
		err = s.held(ctx, of, header.Workspace, func(st *state) error { return s.mark(ctx, st) })
	}
	if errors.Is(err, errOtherWork) {
		s.warn("The plan is saved, but %s was not marked: %s.", text.Quote(header.File), cause(err))
	} else if err != nil {
		s.warn("The plan is saved, but %s was not marked: %s. Its marks are written once that is mended.",
			text.Quote(header.File), cause(err))
	}
}

func (s *Service) mark(ctx context.Context, st *state) (err error) {
	if len(st.due) == 0 {
		return nil
	}
	if isGone(st.Dir) {
		return s.Engine.ChangeFromFile(ctx, st.Copy, func(p *plan.Plan, call plan.Call) error {
			forget(p, call, st.Dir)
			return nil
		})
	}
	const tries = 5
	for range tries {
		if err = s.markOnce(ctx, st); !errors.Is(err, inplace.ErrChanged) && !errors.Is(err, inplace.ErrBusy) {
			break
		}
	}
	return err
}

func isGone(worktree string) bool {
	_, err := os.Stat(worktree)
	return errors.Is(err, os.ErrNotExist)
}

// forget drops what is kept about worktrees that have been removed.
func forget(p *plan.Plan, call plan.Call, worktrees ...string) {
	if len(worktrees) == 0 {
		return
	}
	due := engine.MarksDueOf(p)
	for _, dir := range worktrees {
		delete(due, dir)
		for _, key := range []string{readingKey(dir), glanceKey(dir), marksKey(dir)} {
			p.KeepFileNote(call, key, nil)
		}
	}
	due.Keep(p, call)
}

func (s *Service) markOnce(ctx context.Context, st *state) error {
	c, err := s.readLocked(st.Dir, st.header.File)
	if err != nil {
		return err
	}
	v, err := st.parse(c, false)
	if err != nil {
		return err
	} else if st.beingWritten(v) {
		return errors.New("it has just lost its end, and may be half-written")
	} else if st.isOtherWork(v) {
		return errOtherWork
	}
	wanted, absent := st.wantedMarks(v)
	marked, err := planfile.SetMarks(c.data, v.nth, wanted)
	if err != nil {
		return err
	}
	if !bytes.Equal(marked.Data, c.data) {
		if err := s.writer().Change(c.path, c.data, marked.Data); err != nil {
			return err
		}
	}
	if st.glance.Waiting != "" {
		st.glance = glance{} // the plan may have caught up with what waited, so the next take looks again
	} else if st.glance.Digest == c.digest {
		st.glance.Digest = digest(marked.Data)
	}
	if err := s.keepMarks(ctx, st, v, marked.Marks, absent); err != nil || absent == nil {
		return err
	}
	return errors.New("it lacks " + text.List(absent) + ", and may be half-written or of another branch")
}

// wantedMarks returns the marks to write by item id, and the due steps that the copy had but has no longer.
func (st *state) wantedMarks(v *version) (wanted map[string]plan.Status, absent []string) {
	wanted = map[string]plan.Status{}
	due := maps.Clone(st.due)
	for at, it := range v.items() {
		if was := v.was[at]; was != nil && due[was.Step] {
			delete(due, was.Step)
			// Other marks of unfinished work, such as "blocked", are the author's.
			if want := engine.MarkOf(st.steps[was.Step].Status); it.Markable && want != engine.MarkOf(it.Mark) {
				wanted[it.ID] = want
			}
		}
	}
	for _, e := range st.last.Entries {
		if due[e.Step] && e.Markable {
			absent = append(absent, e.Step)
		}
	}
	return wanted, absent
}

// keepMarks notes our own marks, so that they are no edit, and settles what was due.
func (s *Service) keepMarks(ctx context.Context, st *state, v *version, after []plan.Status, absent []string) error {
	for at, it := range v.items() {
		if was := v.was[at]; was != nil && (st.due[was.Step] || after[at] != it.Mark) {
			st.written[was.Step] = after[at]
		}
	}
	written, waits := text.JSON(st.written), setOf(absent)
	return s.Engine.ChangeFromFile(ctx, st.Copy, func(p *plan.Plan, call plan.Call) error {
		all := engine.MarksDueOf(p)
		// A step that has moved on meanwhile is still due.
		all[st.Dir] = slices.DeleteFunc(all[st.Dir], func(id string) bool {
			return st.due[id] && !waits[id] &&
				engine.MarkOf(p.Step(id).Status) == engine.MarkOf(st.steps[id].Status)
		})
		all.Keep(p, call)
		p.KeepFileNote(call, marksKey(st.Dir), written)
		p.KeepFileNote(call, glanceKey(st.Dir), text.JSON(st.glance))
		return nil
	})
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

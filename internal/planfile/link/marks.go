package link

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/inplace"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// WithMarks returns a content of a plan's file with the marks of all its steps, and of some more as if they were
// completed. An item that is no step's, or is titled otherwise, stays as it is. It reads and writes no file.
func WithMarks(p *plan.Plan, data []byte, alsoCompleted ...string) ([]byte, error) {
	st := stateOf(p, "")
	for id, step := range st.steps {
		if st.due[id] = true; slices.Contains(alsoCompleted, id) {
			step.Status = plan.Completed
		}
		st.steps[id] = step
	}
	v, err := st.parse(contentOf(p.File, data), false)
	if err != nil {
		return nil, err
	}
	wanted, _ := st.wantedMarks(v)
	marked, err := planfile.SetMarks(data, v.nth, wanted)
	return marked.Data, err
}

// LostIn returns the steps whose items a content of a plan's file lacks, or titles otherwise. Skipped ones may go.
func LostIn(p *plan.Plan, data []byte) (steps []string) {
	st, kept := stateOf(p, ""), map[string]bool{}
	if v, unreadable := st.parse(contentOf(p.File, data), false); unreadable == nil {
		for at, it := range v.items() {
			if was := v.was[at]; was != nil && planfile.SameTitle(st.known()[was.Step].Item, it) {
				kept[was.Step] = true
			}
		}
	}
	for _, e := range st.catalogue().Entries {
		if !kept[e.Step] && !e.Removed && st.steps[e.Step].Status != plan.Skipped {
			steps = append(steps, e.Step)
		}
	}
	return steps
}

// Mark implements engine.Files.
func (s *Service) Mark(ctx context.Context, of engine.Copy) {
	if err := s.mark(ctx, of); errors.Is(err, errOtherWork) {
		s.warn("The plan is saved, but %s was not marked: %s.", text.Quote(of.File), s.cause(err))
	} else if err != nil {
		s.warn("The plan is saved, but %s was not marked: %s. Its marks are written once that is mended.",
			text.Quote(of.File), s.cause(err))
	}
}

// mark writes all the marks that are due to a copy, so the calls that waited for the lock may find nothing to do.
func (s *Service) mark(ctx context.Context, of engine.Copy) error {
	if isGone(of.Dir) {
		return s.Engine.ChangeFromFile(ctx, of, func(p *plan.Plan, call plan.Call) error {
			forgetRemovedWorktrees(p, call)
			return nil
		})
	}
	unlock, err := lock(of.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	if done, err := s.tickKnownBoxes(ctx, of); done || err != nil {
		return err
	}
	st, err := s.load(ctx, of.PlanID, of.Dir, nil)
	if err != nil {
		return err
	}
	const tries = 5
	for range tries {
		if err = s.markOnce(ctx, of, st); !errors.Is(err, inplace.ErrChanged) && !errors.Is(err, inplace.ErrBusy) {
			break
		}
	}
	return err
}

func (s *Service) markOnce(ctx context.Context, of engine.Copy, st *state) error {
	c, err := s.find(ctx, st)
	if err != nil {
		return err
	}
	v, err := st.parse(c, false)
	switch {
	case err != nil:
		return err
	case st.beingWritten(v):
		return errors.New("it has just lost its end, and may be half-written")
	case c.digest != st.glance.Digest && st.likeness(v).isOtherWork():
		return errOtherWork
	}
	wanted, unplaced := st.wantedMarks(v)
	marked, err := planfile.SetMarks(c.data, v.nth, wanted)
	if err != nil {
		return err
	}
	if !bytes.Equal(marked.Data, c.data) {
		if err := s.writer().Change(c.path, c.data, marked.Data); err != nil {
			return err
		}
	}
	if err := s.settle(ctx, of, st.marking(v, marked, lists.Set(unplaced))); err != nil || unplaced == nil {
		return err
	}
	return errors.New("it lacks " + text.List(unplaced) + " as the plan has that worded, " +
		"and may be half-written or of another branch")
}

// wantedMarks returns the marks to write, by item id, and the due steps whose items are missing or titled otherwise.
func (st *state) wantedMarks(v *version) (wanted marks, unplaced []string) {
	wanted = marks{}
	due := maps.Clone(st.due)
	for at, it := range v.items() {
		was := v.was[at]
		if was == nil || !due[was.Step] {
			continue
		}
		delete(due, was.Step)
		want := markOf(st.steps[was.Step].Status)
		if st.leftForLater[was.Step] && it.Mark != plan.Skipped {
			want = plan.Pending
		}
		switch {
		case !it.Markable || want == markOf(it.Mark): // other marks of open work, such as "blocked", are the author's
		case want == plan.Pending || planfile.SameTitle(st.known()[was.Step].Item, it):
			wanted[it.ID] = want
		default:
			unplaced = append(unplaced, was.Step)
		}
	}
	for _, e := range st.last().Entries {
		if due[e.Step] && e.Markable && st.steps[e.Step].Status != plan.Skipped {
			unplaced = append(unplaced, e.Step)
		}
	}
	return wanted, unplaced
}

// marking is what the plan must learn once marks are written.
type marking struct {
	// name is the file's, and before its digest until then.
	name, before string
	// shown has what the items of these steps now show, and served the marks that were due and no longer are.
	shown, served marks
	boxes         boxes
}

func (st *state) marking(v *version, marked planfile.Marked, unplaced map[string]bool) marking {
	m := marking{name: v.name, before: v.digest, shown: marks{}, served: marks{}}
	m.boxes = boxes{Digest: digest(marked.Data), Revision: st.header.Revision, Empty: map[string]planfile.Box{}}
	for at, it := range v.items() {
		was := v.was[at]
		if was == nil || v.followsWhole(it) {
			continue
		}
		if st.due[was.Step] || marked.Marks[at] != it.Mark {
			m.shown[was.Step] = marked.Marks[at]
		}
		if box, empty := marked.Boxes[it.ID]; empty && planfile.SameTitle(st.known()[was.Step].Item, it) {
			m.boxes.Empty[was.Step] = box
		}
	}
	for id := range st.due {
		if !unplaced[id] {
			m.served[id] = markOf(st.steps[id].Status)
		}
	}
	return m
}

// settle notes our own marks, so that they are no edit, and no longer due.
func (s *Service) settle(ctx context.Context, of engine.Copy, m marking) error {
	return s.Engine.ChangeFromFile(ctx, of, func(p *plan.Plan, call plan.Call) error {
		noteName(p, call, m.name)
		written := marks{}
		maps.Copy(written, note[marks](p.FileNote(marksKey(of.Dir))))
		maps.Copy(written, m.shown)
		keepNote(p, call, marksKey(of.Dir), written)
		keepNote(p, call, boxesKey(of.Dir), m.boxes)
		if note[glance](p.FileNote(glanceKey(of.Dir))).Digest == m.before {
			keepNote(p, call, glanceKey(of.Dir), glance{m.boxes.Digest})
		}
		due := engine.MarksDueOf(p)
		// A step that has moved on meanwhile is still due.
		due[of.Dir] = slices.DeleteFunc(due[of.Dir], func(id string) bool {
			return m.served[id] == markOf(p.Step(id).Status)
		})
		due.Keep(p, call)
		return nil
	})
}

package link

import (
	"context"
	"errors"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Read implements engine.Files.
func (s *Service) Read(ctx context.Context, of engine.Copy, reported []string) {
	header, seen, err := s.peek(ctx, of)
	if err != nil {
		return // the take itself will say what is wrong with the store
	}
	c, err := read(of.Dir, header.File)
	if err == nil && c.digest != seen.Digest {
		err = s.held(ctx, of, header.Workspace, func(st *state) error {
			outcome, err := s.followAtTake(ctx, st, reported)
			if taken := slices.Concat(outcome.Added, outcome.Edited); err == nil && taken != nil {
				s.warn("%s has changed, and the plan with it: %s.", text.Quote(header.File), text.List(taken))
			}
			for _, warning := range outcome.warnings[:min(len(outcome.warnings), 2)] {
				s.warn("%s", warning)
			}
			seen.Waiting = outcome.waiting
			return err
		})
	} else if reported != nil {
		seen.Waiting = "" // it has been said, and only a take repeats it
	}
	switch {
	case errors.Is(err, engine.ErrPutOff):
	case err != nil:
		s.warn("%s was not read, so the plan stays as it is: %s.", text.Quote(header.File), cause(err))
	case seen.Waiting != "":
		s.warn("%s has changes that were not brought in, since a switch of branch looks the same (%s). "+
			"If they are meant, `planstep sync` or create_plan with file brings them in.",
			text.Quote(header.File), seen.Waiting)
	}
}

// followed is what came of reading a copy again.
type followed struct {
	plan.Effect
	ticked   []string
	warnings []string
	waiting  string
}

func (s *Service) followAtTake(ctx context.Context, st *state, reported []string) (followed, error) {
	c, err := s.readLocked(st.Dir, st.header.File) // afresh, since the lock's last holder may have marked it
	if err != nil {
		return followed{}, err
	}
	v, err := st.parse(c, true)
	if err != nil {
		return followed{}, err
	} else if st.isOtherWork(v) {
		return followed{}, errOtherWork
	}
	outcome, err := s.follow(ctx, st, v, false, reported)
	if outcome.Added != nil {
		outcome.warnings = append(outcome.warnings, v.file.Doubts...)
	}
	return outcome, err
}

// follow brings in a copy's edits as one revision: all of them if whole, else the additions and rewordings.
func (s *Service) follow(ctx context.Context, st *state, v *version, whole bool, reported []string) (followed, error) {
	var removed []string
	if st.last.Entries == nil { // worktrees come and go, and each new one clears away those that have gone
		removed = slices.DeleteFunc(st.worktrees, func(dir string) bool { return !isGone(dir) })
	}
	found := st.compare(v, whole, reported)
	outcome := followed{waiting: found.describeWaiting()}
	seen := glance{Digest: v.digest, Waiting: outcome.waiting}
	if found.deferred {
		seen.Digest = ""
	}
	catalogue := text.JSON(found.newCatalogue())
	err := s.Engine.ChangeFromFile(ctx, st.Copy, func(p *plan.Plan, call plan.Call) (err error) {
		if p.Revision != st.header.Revision {
			return plan.Refuse(plan.StaleRevision, "", "The plan was revised while its file was read. Try again.")
		}
		before := epochs(p, reported)
		if outcome.Effect, outcome.warnings, err = p.FollowFile(call, found.edits); err != nil {
			return err
		} else if !slices.Equal(before, epochs(p, reported)) {
			return engine.ErrPutOff // a file never fails a report
		}
		outcome.ticked = found.next.distrust(p, found.edits.Ticked)
		forget(p, call, removed...)
		found.next.keep(p, call, st.Dir, seen)
		p.KeepFileNote(call, catalogueKey, catalogue)
		return nil
	})
	if err != nil {
		return followed{}, err
	}
	outcome.warnings = append(outcome.warnings, found.warnings...)
	return outcome, nil
}

func epochs(p *plan.Plan, ids []string) (epochs []int) {
	for _, id := range ids {
		if s := p.Step(id); s != nil {
			epochs = append(epochs, s.Epoch)
		}
	}
	return epochs
}

// distrust leaves the ticks that the plan refused out of a reading, so that the next sync tries them again.
// It returns the others.
func (r reading) distrust(p *plan.Plan, ticks []plan.DocumentStep) (accepted []string) {
	refused := map[string]bool{}
	for _, tick := range ticks {
		if refused[tick.ID] = p.Step(tick.ID).Status != plan.Completed; !refused[tick.ID] {
			accepted = append(accepted, tick.ID)
		}
	}
	for i, e := range r.Entries {
		if refused[e.Step] {
			r.Entries[i].Mark = plan.Pending
		}
	}
	return accepted
}

// keep stores a copy's reading.
func (r reading) keep(p *plan.Plan, call plan.Call, dir string, seen glance) {
	p.KeepFileNote(call, readingKey(dir), text.JSON(r))
	p.KeepFileNote(call, glanceKey(dir), text.JSON(seen))
	p.KeepFileNote(call, marksKey(dir), nil)
	due := engine.MarksDueOf(p)
	if _, known := due[dir]; !known {
		due[dir] = nil
		due.Keep(p, call)
	}
}

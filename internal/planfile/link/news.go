package link

import (
	"context"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Read implements engine.Files.
func (s *Service) Read(ctx context.Context, of engine.Copy) engine.News {
	n, err := s.readNews(ctx, of)
	if err != nil {
		s.warn("%s was not read, so the plan stays as it is: %s.", text.Quote(of.File), s.cause(err))
	}
	if err != nil || n == nil {
		return nil
	}
	return n
}

func (s *Service) readNews(ctx context.Context, of engine.Copy) (*news, error) {
	st, v, err := s.readChanged(ctx, of)
	if v == nil {
		return nil, err
	}
	n := &news{service: s, st: st, v: v}
	found := st.compare(v, unasked)
	if !found.hasEdits() {
		return n, nil
	}
	// Edits that the plan would refuse must not fail the call that they came with.
	err = s.Engine.TryFromFile(ctx, of, func(p *plan.Plan, call plan.Call) error {
		outcome, err := st.compareNow(p, v, unasked).apply(p, call)
		n.changes = outcome.changed()
		edited := lists.Set(outcome.Edited)
		for at, it := range v.items() {
			if was := v.was[at]; was != nil && found.reworded[was.Step] && edited[was.Step] &&
				it.Mark != plan.Completed {
				n.outdated = append(n.outdated, was.Step)
			}
		}
		return err
	})
	if err == nil && n.changes != "" && !st.whereabouts.synced(v.branch()) {
		s.warn("%s differs from the plan (%s), but was never synced on this branch, so nothing was brought in. "+
			"If that is meant for this plan, %s brings it in.", text.Quote(v.name), n.changes, s.syncName())
		return nil, nil
	}
	return n, err
}

// readChanged returns no version if the copy is known to have nothing to bring in.
func (s *Service) readChanged(ctx context.Context, of engine.Copy) (*state, *version, error) {
	changed := func() (*state, error) {
		c, err := read(ctx, of.Dir, of.File)
		return s.load(ctx, of.PlanID, of.Dir, func(p *plan.Plan) bool {
			return err != nil || c.digest != note[glance](p.FileNote(glanceKey(of.Dir))).Digest
		})
	}
	if st, err := changed(); st == nil {
		return nil, nil, err
	}
	// Another process may have been writing a mark.
	unlock, err := lock(of.Dir)
	if err != nil {
		return nil, nil, err
	}
	st, err := changed()
	var c *content
	if st != nil {
		c, err = s.find(ctx, st)
	}
	if unlock(); st == nil || err != nil {
		return nil, nil, err
	}
	v, err := st.parse(c, true)
	if err != nil {
		return nil, nil, err
	} else if st.likeness(v).isOtherWork() {
		return nil, nil, errOtherWork
	}
	return st, v, nil
}

// news implements engine.News.
type news struct {
	service *Service
	st      *state
	v       *version
	// changes tells what bringing it in would change.
	changes string
	// outdated are the steps whose items were reworded, and not ticked by whoever did that.
	outdated []string
	outcome  followed
}

func (n *news) Outdates(stepID string) bool { return slices.Contains(n.outdated, stepID) }

func (n *news) BringIn(p *plan.Plan, call plan.Call) (err error) {
	if !n.st.overtaken(p) {
		n.outcome, err = n.st.compareNow(p, n.v, unasked).apply(p, call)
	}
	return err
}

func (n *news) Tell(refused bool) {
	s, name := n.service, text.Quote(n.v.name)
	if refused {
		if n.changes != "" {
			s.warn("%s has changed (%s), but a refused call brings nothing in. Taking a step does.", name, n.changes)
		}
		return
	}
	if n.outcome.Added != nil || n.outcome.Edited != nil {
		s.warn("%s has changed, and the plan with it (%s).", name, n.outcome.changed())
	}
	warnings := n.outcome.warnings
	if n.outcome.Added != nil {
		warnings = slices.Concat(warnings, n.v.file.Doubts)
	}
	for _, warning := range warnings[:min(len(warnings), 2)] {
		s.warn("%s", warning)
	}
	if n.outcome.waiting != "" {
		s.warn("%s has changes that were not brought in, since a switch of branch looks the same (%s). "+
			"If they are meant, %s brings them in%s.", name, n.outcome.waiting, s.syncName(),
			s.Engine.Word(", but only the user's `planstep sync` reopens or drops a step", ""))
	}
}

// changed words what came in, and is empty if the plan is as it was.
func (f followed) changed() string {
	switch {
	case f.Added != nil && f.Edited != nil:
		return "added: " + text.List(f.Added) + "; edited: " + text.List(f.Edited)
	case f.Added != nil:
		return "added: " + text.List(f.Added)
	case f.Edited != nil:
		return "edited: " + text.List(f.Edited)
	case f.revised:
		return "its title or general text"
	}
	return ""
}

package link

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/plan"
)

// boxes are a copy's empty checkboxes, by step. Parsing a file costs many times what a report does,
// and with these a tick needs none. They hold for one content of the copy, and one revision of the plan.
type boxes struct {
	Digest   string                  `json:"digest"`
	Revision int                     `json:"revision"`
	Empty    map[string]planfile.Box `json:"empty"`
}

// tickKnownBoxes writes the marks that are due without parsing the file. If any needs more than a tick in a known
// box, it writes none and reports false. Its caller holds the lock.
func (s *Service) tickKnownBoxes(ctx context.Context, of engine.Copy) (done bool, _ error) {
	var due []string
	var known boxes
	var fit bool
	err := s.Engine.View(ctx, of.PlanID, func(p *plan.Plan, _ time.Time) error {
		if due = engine.MarksDueOf(p)[of.Dir]; len(due) == 0 || p.MarksOnBranch() {
			done = true
			return nil
		}
		known = note[boxes](p.FileNote(boxesKey(of.Dir)))
		fit = p.File == of.File && known.Revision == p.Revision && !slices.ContainsFunc(due, func(id string) bool {
			_, empty := known.Empty[id]
			return !empty || p.Step(id).Status != plan.Completed || endsItsParent(p, p.Step(id))
		})
		return nil
	})
	if err != nil || !fit {
		return done, err
	}
	// A fault is left for markOnce, which parses the file and says what is wrong.
	c, err := s.readLocked(ctx, of.Dir, of.File)
	if err != nil || c.digest != known.Digest {
		return false, nil
	}
	ticked, ticks := bytes.Clone(c.data), marks{}
	for _, id := range due {
		ticked[known.Empty[id].At], ticks[id] = known.Empty[id].Tick, plan.Completed
		delete(known.Empty, id)
	}
	if s.writer().Change(c.path, c.data, ticked) != nil {
		return false, nil
	}
	known.Digest = digest(ticked)
	return true, s.settle(ctx, of, marking{name: of.File, before: c.digest, shown: ticks, served: ticks, boxes: known})
}

// endsItsParent is true of a step whose tick may also change what the heading above it shows.
func endsItsParent(p *plan.Plan, step *plan.Step) bool {
	return step.Parent != "" && !slices.ContainsFunc(p.Steps, func(s *plan.Step) bool {
		return s.Parent == step.Parent && markOf(s.Status) == plan.Pending
	})
}

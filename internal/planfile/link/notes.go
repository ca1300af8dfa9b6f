package link

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// This file has what a plan stores about its file.

// entry is an item of the file, as far as the plan has taken it in.
type entry struct {
	planfile.Item
	Step string `json:"step"`
	// Fields has a digest of each field that the item gives, and Needs the steps that it waits for.
	Fields map[string]string `json:"fields,omitempty"`
	Needs  []string          `json:"needs,omitempty"`
	// PutOff says that the file blocks the item, by its own mark or by what it is part of.
	PutOff bool `json:"put_off,omitempty"`
	// Former are its earlier wordings, and Removed says that its step was skipped because it had gone.
	// Only the catalogue has them.
	Former  []string `json:"former,omitempty"`
	Removed bool     `json:"removed,omitempty"`
}

// reading is how a copy stood when it was last read. The catalogue has the same shape, and the steps' own wordings.
type reading struct {
	Entries []entry `json:"entries"`
	// Goal and Constraints are digests, and ConstraintsBytes is the length of the text behind the second.
	Goal             string `json:"goal,omitempty"`
	Constraints      string `json:"constraints,omitempty"`
	ConstraintsBytes int    `json:"constraints_bytes,omitempty"`
	EndsLine         bool   `json:"ends_line,omitempty"`
	// Former are the digests of earlier goals and constraints. Only the catalogue has them.
	Former []string `json:"former,omitempty"`
	// Repaired says that the file was linked with faults in its graph, which later readings must then put up with.
	Repaired bool `json:"repaired,omitempty"`
}

// glance lets a call see by a digest that a copy has nothing to bring in, and so need not be parsed.
type glance struct {
	// Digest is empty while some of its edits wait.
	Digest string `json:"digest"`
}

// whereabouts are the places in which the file has been known.
type whereabouts struct {
	// Branches are those on which it was linked or synced.
	Branches []string `json:"branches,omitempty"`
	// Names are its paths, the first one first, once it has been moved.
	Names []string `json:"names,omitempty"`
}

// The keys of a plan's file notes. They are stored.
const (
	catalogueKey   = "items"
	whereaboutsKey = "whereabouts"
)

func readingKey(dir string) string { return "items:" + dir }
func glanceKey(dir string) string  { return "glance:" + dir }
func boxesKey(dir string) string   { return "boxes:" + dir }

// marksKey has the marks written since a copy's reading was kept, by step, so that a mark rewrites no reading.
func marksKey(dir string) string { return "marks:" + dir }

type marks = map[string]plan.Status

func note[T any](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value) // a note that was never kept is the zero value
	return value
}

// keepNote spares the store a note that has not changed.
func keepNote(p *plan.Plan, call plan.Call, key string, value any) {
	if raw := text.JSON(value); !bytes.Equal(raw, p.FileNote(key)) {
		p.KeepFileNote(call, key, raw)
	}
}

// state is what the store has on a plan and one copy of its file.
type state struct {
	dir string
	progress
	glance      glance
	whereabouts whereabouts
	written     marks
	// The readings are large, so they are decoded only when they are needed, and outside the transaction.
	storedLast, storedCatalogue json.RawMessage
	last, catalogue             func() reading
	// known gives the catalogue's entry for each step.
	known func() map[string]entry
}

// progress is the part of a state that every report changes.
type progress struct {
	header  plan.Header
	charter plan.Charter
	steps   map[string]plan.Step
	// due are the steps whose marks this copy lacks.
	due map[string]bool
	// unmarked is true if the marks go elsewhere, so that their absence says nothing.
	unmarked bool
	// leftForLater are the deferred steps that a run on a branch has skipped. Their items stay open.
	leftForLater map[string]bool
}

func progressOf(p *plan.Plan, dir string) progress {
	now := progress{header: p.Header, charter: p.Charter(), steps: make(map[string]plan.Step, len(p.Steps))}
	now.leftForLater = map[string]bool{}
	for _, step := range p.Steps {
		now.steps[step.ID] = *step
		if step.Status == plan.Skipped && p.Branch().Name != "" && p.Spec(step).Aside == plan.Deferred {
			now.leftForLater[step.ID] = true
		}
	}
	now.due, now.unmarked = lists.Set(engine.MarksDueOf(p)[dir]), p.MarksOnBranch()
	return now
}

func stateOf(p *plan.Plan, dir string) *state {
	st := &state{
		dir: dir, progress: progressOf(p, dir), glance: note[glance](p.FileNote(glanceKey(dir))),
		whereabouts: note[whereabouts](p.FileNote(whereaboutsKey)), written: note[marks](p.FileNote(marksKey(dir))),
		storedLast: p.FileNote(readingKey(dir)), storedCatalogue: p.FileNote(catalogueKey),
	}
	st.decodeOnDemand()
	return st
}

func (st *state) decodeOnDemand() {
	st.last = sync.OnceValue(func() reading {
		last := note[reading](st.storedLast)
		for i, e := range last.Entries {
			last.Entries[i].Mark = cmp.Or(st.written[e.Step], e.Mark)
		}
		return last
	})
	st.catalogue = sync.OnceValue(func() reading { return note[reading](st.storedCatalogue) })
	st.known = sync.OnceValue(func() map[string]entry {
		known := map[string]entry{}
		for _, e := range st.catalogue().Entries {
			known[e.Step] = e
		}
		return known
	})
}

// neverRead is true of a worktree's copy that has no reading. It may be behind the plan.
func (st *state) neverRead() bool { return len(st.storedLast) == 0 }

// overtaken reports whether another call has brought in edits since the state was loaded.
func (st *state) overtaken(p *plan.Plan) bool {
	return !bytes.Equal(st.storedLast, p.FileNote(readingKey(st.dir))) ||
		!bytes.Equal(st.storedCatalogue, p.FileNote(catalogueKey))
}

// load returns the state of a plan and a copy, or nil if wanted, which may be nil, finds no need for it.
func (s *Service) load(ctx context.Context, planID, dir string, wanted func(*plan.Plan) bool) (st *state, _ error) {
	err := s.Engine.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		if wanted == nil || wanted(p) {
			st = stateOf(p, dir)
		}
		return nil
	})
	return st, err
}

// keepReading stores a copy's new reading. Marks that were written since the copy was read are still noted.
func (st *state) keepReading(p *plan.Plan, call plan.Call, r reading, seen glance) {
	later := note[marks](p.FileNote(marksKey(st.dir)))
	maps.DeleteFunc(later, func(id string, mark plan.Status) bool { return st.written[id] == mark })
	keepNote(p, call, readingKey(st.dir), r)
	keepNote(p, call, glanceKey(st.dir), seen)
	keepNote(p, call, marksKey(st.dir), later)
	due := engine.MarksDueOf(p)
	if _, known := due[st.dir]; !known {
		due[st.dir] = nil
		due.Keep(p, call)
	}
}

// forgetRemovedWorktrees drops what is kept about their copies.
func forgetRemovedWorktrees(p *plan.Plan, call plan.Call) {
	due := engine.MarksDueOf(p)
	for _, dir := range slices.Sorted(maps.Keys(due)) {
		if !isGone(dir) {
			continue
		}
		delete(due, dir)
		due.Keep(p, call)
		for _, key := range []string{readingKey(dir), glanceKey(dir), marksKey(dir), boxesKey(dir)} {
			p.KeepFileNote(call, key, nil)
		}
	}
}

func isGone(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist)
}

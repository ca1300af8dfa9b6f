package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Files keeps plans in step with their linked files. The engine calls it outside any transaction,
// and only for a plan that has a file. Its faults are warnings, so it returns none.
// An engine without one, such as a hook's, reads no file and leaves the marks due.
type Files interface {
	// Read brings in a copy's additions and rewordings, but leaves alone the steps that are being reported.
	Read(ctx context.Context, of Copy, reported []string)
	// Mark writes the marks that are due to a copy.
	Mark(ctx context.Context, of Copy)
}

// Copy is a plan's linked file as one worktree has it.
type Copy struct{ PlanID, Dir string }

// MarksDue has a key for each worktree whose copy has been read, with the steps whose marks are yet to be written
// there. It is stored with the change that made them due, so neither a fault nor a crash loses a mark.
type MarksDue map[string][]string

const marksDueKey = "due"

// MarksDueOf reads a linked plan's.
func MarksDueOf(p *plan.Plan) MarksDue {
	due := MarksDue{}
	_ = json.Unmarshal(p.FileNote(marksDueKey), &due) // with no note, none is due
	return due
}

// Keep stores them with a plan.
func (d MarksDue) Keep(p *plan.Plan, call plan.Call) { p.KeepFileNote(call, marksDueKey, text.JSON(d)) }

// MarkOf is what a file shows of a status: whether the step is completed, skipped or neither.
func MarkOf(status plan.Status) plan.Status {
	if status == plan.Completed || status == plan.Skipped {
		return status
	}
	return plan.Pending
}

// ErrPutOff ends a ChangeFromFile that is to be made later, and is no fault.
var ErrPutOff = errors.New("the file's edits were put off")

// files acts for the same caller, less their permit, which the change that made marks due has used up.
func (e Engine) files() Files {
	e.caller.permit = nil
	return e.Files(&e)
}

// changeLinked applies fn to a plan that has a file, and notes the marks that this makes due.
func (t *txn) changeLinked(p *plan.Plan, call plan.Call, fn func(*plan.Plan, plan.Call) error) error {
	dir := cmp.Or(t.from, call.Worktree, p.Dir)
	before := make(map[string]plan.Status, len(p.Steps))
	for _, s := range p.Steps {
		before[s.ID] = MarkOf(s.Status)
	}
	if err := fn(p, call); err != nil {
		return err
	}
	due, owed := MarksDueOf(p), map[string]bool{}
	for _, s := range p.Steps {
		if MarkOf(s.Status) == MarkOf(before[s.ID]) {
			continue
		}
		due[dir], owed[dir] = append(due[dir], s.ID), true
		if MarkOf(s.Status) == plan.Pending { // its old mark is wrong in whichever copy has it
			for other := range due {
				due[other], owed[other] = append(due[other], s.ID), true
			}
		}
	}
	for other := range owed {
		due[other] = slices.Compact(slices.Sorted(slices.Values(due[other])))
	}
	if len(owed) > 0 {
		due.Keep(p, call)
	}
	owed[dir] = true
	for _, other := range slices.Sorted(maps.Keys(owed)) {
		if len(due[other]) > 0 && t.engine.Files != nil {
			t.toMark = append(t.toMark, Copy{p.ID, other})
		}
	}
	return nil
}

// ChangeFromFile commits what reading or marking a copy has found. It writes no mark: its caller holds the file.
func (e *Engine) ChangeFromFile(ctx context.Context, of Copy, fn func(*plan.Plan, plan.Call) error) error {
	return e.write(ctx, Executor, func(t *txn) error {
		t.from = of.Dir
		defer func() { t.toMark = nil }()
		return t.change(of.PlanID, e.caller.agent, func(p *plan.Plan, call plan.Call) error {
			revision := p.Revision
			call.Worktree = of.Dir
			if err := fn(p, call); err != nil || p.Revision == revision {
				return err
			}
			if err := e.admit(p, nil, nil); err != nil {
				return err
			}
			return t.carryTo(p, of.Dir)
		})
	})
}

// LinkedTo returns this workspace's plans that are linked to a file and not abandoned, the newest first.
func (e *Engine) LinkedTo(ctx context.Context, file string) (linked []plan.Header, err error) {
	err = e.read(ctx, func(t *txn) error {
		return t.Headers(layout.TagFile(t.who.Tenant, e.Place.Workspace, file), func(h plan.Header) bool {
			linked = append(linked, h)
			return true
		})
	})
	return linked, err
}

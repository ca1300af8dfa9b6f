package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Files keeps plans in step with their linked files. The engine calls it outside any transaction,
// and only for a plan that has a file. Its faults are warnings, so it returns none.
// An engine without one, such as a hook's, reads no file and leaves the marks due.
type Files interface {
	// Read returns a copy's additions and rewordings, or nil if it has no news. It changes nothing in the plan.
	Read(ctx context.Context, of Copy) News
	// Mark writes the marks that are due to a copy.
	Mark(ctx context.Context, of Copy)
}

// News comes into a plan in the transaction of the take or the report for which it was read.
type News interface {
	plan.FileNews
	// Tell warns the caller of what came of it.
	Tell(refused bool)
}

// Copy is a plan's linked file as one worktree has it. File is its path from Dir.
type Copy struct{ PlanID, Dir, File string }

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

// files acts for the same caller, less their permit, which the change that made marks due has used up.
func (e Engine) files() Files {
	e.caller.permit = nil
	return e.Files(&e)
}

// readFile looks for the news that a take or a report is to bring in.
func (e *Engine) readFile(ctx context.Context, at *site) {
	if at.file != "" && at.dir != "" && e.Files != nil && !e.caller.onBranch {
		at.news = e.files().Read(ctx, Copy{at.planID, at.dir, at.file})
	}
}

// changeLinked applies fn to a plan that has a file, and notes the marks that this makes due.
func (t *txn) changeLinked(p *plan.Plan, call plan.Call, fn func(*plan.Plan, plan.Call) error) error {
	dir := cmp.Or(t.from, call.Worktree, p.Dir)
	before := make(map[string]plan.Status, len(p.Steps))
	for _, s := range p.Steps {
		before[s.ID] = MarkOf(s.Status)
	}
	if err := fn(p, call); err != nil || p.MarksOnBranch() {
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
		due[other] = lists.SortedSet(due[other])
	}
	if len(owed) > 0 {
		due.Keep(p, call)
	}
	owed[dir] = true
	for _, other := range slices.Sorted(maps.Keys(owed)) {
		if len(due[other]) > 0 && t.engine.Files != nil {
			t.toMark = append(t.toMark, Copy{p.ID, other, p.File})
		}
	}
	return nil
}

// ChangeFromFile commits what reading or marking a copy has found. It writes no mark: its caller holds the file.
func (e *Engine) ChangeFromFile(ctx context.Context, of Copy, fn func(*plan.Plan, plan.Call) error) error {
	return e.changeFromFile(ctx, Executor, of, fn)
}

// ConfirmFromFile is ChangeFromFile for edits that a person has agreed to, through via.
func (e *Engine) ConfirmFromFile(ctx context.Context, of Copy, via string, fn func(*plan.Plan, plan.Call) error) error {
	return e.asPerson(via).changeFromFile(ctx, Approver, of, fn)
}

func (e *Engine) changeFromFile(ctx context.Context, needs Role, of Copy, fn func(*plan.Plan, plan.Call) error) error {
	return e.write(ctx, needs, func(t *txn) error {
		t.from = of.Dir
		defer func() { t.toMark = nil }()
		return t.change(of.PlanID, e.caller.agent, func(p *plan.Plan, call plan.Call) error {
			revision := p.Revision
			call.Worktree = of.Dir
			if err := fn(p, call); err != nil {
				return err
			}
			return t.admitFileEdits(p, revision, of.Dir)
		})
	})
}

// admitFileEdits vets a plan if its file has revised it.
func (t *txn) admitFileEdits(p *plan.Plan, revisionBefore int, dir string) error {
	if p.Revision == revisionBefore {
		return nil
	}
	if err := t.engine.admit(p, nil, nil); err != nil {
		return err
	}
	return t.carryTo(p, dir)
}

// TryFromFile returns what ChangeFromFile would, and stores nothing.
func (e *Engine) TryFromFile(ctx context.Context, of Copy, fn func(*plan.Plan, plan.Call) error) error {
	return e.ViewAs(ctx, of.PlanID, e.caller.agent, func(p *plan.Plan, call plan.Call) error {
		call.Worktree = of.Dir
		if err := fn(p, call); err != nil {
			return err
		}
		return e.admit(p, nil, nil)
	})
}

// RecentlyLinked returns this workspace's newest plans that have a file and are not abandoned, open ones first.
func (e *Engine) RecentlyLinked(ctx context.Context) (linked []plan.Header, err error) {
	const mostScanned = 500
	err = e.read(ctx, func(t *txn) error {
		for _, closed := range []bool{false, true} {
			scanned := 0
			err := t.Headers(layout.TagHere(t.who.Tenant, e.Place.Workspace, closed), func(h plan.Header) bool {
				if scanned++; h.File != "" && h.State != plan.StateAbandoned {
					linked = append(linked, h)
				}
				return scanned < mostScanned
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return linked, err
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

// readBeforeClosing keeps a plan from closing past a task that its file has gained since the last report.
func (e *Engine) readBeforeClosing(ctx context.Context, c *closer) error {
	at, err := e.locate(ctx, validate.ExecuteArgs{PlanID: c.planID, Agent: c.agent})
	if err != nil {
		return err
	}
	if e.readFile(ctx, &at); at.news == nil {
		return nil
	}
	// Other news stays out, since the closing may yet be refused.
	gainsWork := false
	err = e.TryFromFile(ctx, Copy{at.planID, at.dir, at.file}, func(p *plan.Plan, call plan.Call) error {
		left := p.Total - p.Done
		err := at.news.BringIn(p, call)
		gainsWork = p.Total-p.Done > left
		return err
	})
	if err != nil || !gainsWork {
		return nil // edits that the plan refuses fail no call
	}
	return e.changeAt(ctx, at, nil, func(_ *txn, p *plan.Plan, call plan.Call) error {
		if p.State.Closed() {
			return nil
		}
		// A refusal leaves the news to the next take. A run takes no step that the stored plan lacks.
		if err := at.news.BringIn(p, call); err != nil || c.heedless {
			return err
		}
		return p.Aggregable(call.Now, c.partial)
	})
}

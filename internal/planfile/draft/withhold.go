package draft

import (
	"cmp"
	"fmt"

	"github.com/planstep/planstep/plan"
)

func (it *Item) Finished() bool { return it.Status == plan.Completed || it.Status == plan.Skipped }

// Block keeps an unfinished item from being handed out.
func (it *Item) Block(reason string) {
	if !it.Finished() {
		it.Status, it.BlockedFor = plan.Blocked, cmp.Or(it.BlockedFor, reason)
	}
}

// withhold skips or blocks the work that must not run because of what the file says of an ancestor.
func (d *Draft) withhold() {
	settled := make([]bool, len(d.Items))
	// above is the nearest item at or over each one that is finished or blocked.
	above := make([]*Item, len(d.Items))
	var settle func(at int) *Item
	settle = func(at int) *Item {
		if at == NoParent {
			return nil
		}
		if it := d.Items[at]; !settled[at] {
			settled[at], above[at] = true, settle(it.Outer)
			if it.Outer != NoParent {
				it.Aside = cmp.Or(it.Aside, d.Items[it.Outer].Aside)
			}
			if d.follow(at, above[at]); it.Finished() || it.Status == plan.Blocked {
				above[at] = it
			}
		}
		return above[at]
	}
	for at := range d.Items {
		settle(at)
	}
}

func (d *Draft) follow(at int, outer *Item) {
	switch it := d.Items[at]; {
	case outer == nil || it.Finished():
	case outer.Status == plan.Completed:
		const cause = "is open under a task that is done, and so is skipped"
		switch {
		case it.Aside != "": // its parent never waited for it
		case it.Line.Number > 0:
			d.Doubt(it.Line, cause)
		default:
			d.Notes = append(d.Notes, fmt.Sprintf("%s %s %s.", d.stepSubject(), d.quoteIDs(at), cause))
		}
		it.Status, it.Explanation = plan.Skipped, fmt.Sprintf("Left over when %q was done.", outer.ID)
	case outer.Status == plan.Skipped:
		it.Status, it.Explanation = plan.Skipped, fmt.Sprintf("Part of %q, which is skipped.", outer.ID)
	default:
		it.Block(fmt.Sprintf("Part of %q, which is blocked.", outer.ID))
	}
}

// distrustTicks sends back to pending each done item that has a gate or an unfinished prerequisite.
func (d *Draft) distrustTicks() {
	seen, holds := make([]bool, len(d.Items)), make([]bool, len(d.Items))
	// holdsUp reports whether what waits for the item at must still wait.
	var holdsUp func(at int) bool
	holdsUp = func(at int) bool {
		it := d.Items[at]
		if seen[at] || !it.Finished() {
			return holds[at] || !it.Finished()
		}
		seen[at] = true
		for outer := at; outer != NoParent && !holds[at]; outer = d.Items[outer].Outer {
			for _, e := range d.Items[outer].Wants {
				inherited := e.Kind != ToChild && !d.Within(e.To, outer)
				holds[at] = holds[at] || (outer == at || inherited) && holdsUp(e.To)
			}
		}
		if it.Status == plan.Completed && (holds[at] || it.Approval) {
			cause := "a prerequisite is unfinished"
			if it.Approval {
				cause = "it needs approval"
			}
			it.Status, it.Result, holds[at] = plan.Pending, "", true
			d.Notes = append(d.Notes, fmt.Sprintf("%s %s is marked done, but %s: it is pending.", d.stepSubject(),
				d.quoteIDs(at), cause))
		}
		return holds[at]
	}
	for at := range d.Items {
		holdsUp(at)
	}
}

package planfile

import (
	"cmp"
	"fmt"

	"github.com/planstep/planstep/plan"
)

func (it *item) finished() bool { return it.Status == plan.Completed || it.Status == plan.Skipped }

// block keeps an unfinished item from being handed out.
func (it *item) block(reason string) {
	if !it.finished() {
		it.Status, it.blockedFor = plan.Blocked, cmp.Or(it.blockedFor, reason)
	}
}

// withhold skips or blocks the work that must not run because of what the file says of an ancestor.
func (d *draft) withhold() {
	settled := make([]bool, len(d.items))
	// above is the nearest item at or over each one that is finished or blocked.
	above := make([]*item, len(d.items))
	var settle func(at int) *item
	settle = func(at int) *item {
		if at == noParent {
			return nil
		}
		if it := d.items[at]; !settled[at] {
			settled[at], above[at] = true, settle(it.parent)
			if it.follow(above[at]); it.finished() || it.Status == plan.Blocked {
				above[at] = it
			}
		}
		return above[at]
	}
	for at := range d.items {
		settle(at)
	}
}

func (it *item) follow(outer *item) {
	switch {
	case outer == nil || it.finished():
	case outer.Status == plan.Completed:
		it.Status, it.Explanation = plan.Skipped, fmt.Sprintf("Left over when %q was done.", outer.ID)
	case outer.Status == plan.Skipped:
		it.Status, it.Explanation = plan.Skipped, fmt.Sprintf("Part of %q, which is skipped.", outer.ID)
	default:
		it.block(fmt.Sprintf("Part of %q, which is blocked.", outer.ID))
	}
}

// distrustTicks sends back to pending each done item that has a gate or an unfinished prerequisite.
func (d *draft) distrustTicks() {
	seen, holds := make([]bool, len(d.items)), make([]bool, len(d.items))
	// holdsUp reports whether what waits for the item at must still wait.
	var holdsUp func(at int) bool
	holdsUp = func(at int) bool {
		it := d.items[at]
		if seen[at] || !it.finished() {
			return holds[at] || !it.finished()
		}
		seen[at] = true
		for outer := at; outer != noParent && !holds[at]; outer = d.items[outer].parent {
			for _, e := range d.items[outer].wants {
				inherited := e.kind != toChild && !d.within(e.to, outer)
				holds[at] = holds[at] || (outer == at || inherited) && holdsUp(e.to)
			}
		}
		if it.Status == plan.Completed && (holds[at] || it.Approval) {
			cause := "a prerequisite is unfinished"
			if it.Approval {
				cause = "it needs approval"
			}
			it.Status, it.Result, holds[at] = plan.Pending, "", true
			d.notes = append(d.notes, fmt.Sprintf("%s %s is marked done, but %s: it is pending.", d.stepSubject(), d.quoteIDs(at), cause))
		}
		return holds[at]
	}
	for at := range d.items {
		holdsUp(at)
	}
}

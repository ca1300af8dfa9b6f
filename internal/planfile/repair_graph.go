package planfile

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/plan"
)

// linker turns what items want into dependencies that keep a plan's invariants.
type linker struct {
	*draft
	// early has, for each done item, the unfinished ones that it no longer waits for.
	early map[int][]int
	total int
}

func (d *draft) repairGraph() error {
	if d.edges > maxEdges {
		return errTooManyEdges
	}
	l := linker{draft: d, early: map[int][]int{}}
	var edges []edge
	for at, it := range d.items {
		// Of two edges to one item, the one that gives way last is the one to keep.
		slices.SortStableFunc(it.wants, func(a, b edge) int { return cmp.Compare(a.kind, b.kind) })
		l.reportUnusable(at)
		if edges = append(edges, l.admit(at, it.wants)...); l.total > maxEdges {
			return errTooManyEdges
		}
	}
	graph, cut := breakCycles(len(d.items), edges)
	isCut := map[edge]bool{}
	for _, e := range cut {
		isCut[e] = true
		if e.kind != byOrder {
			d.repairedGraph(e.from, plan.Cycle,
				"depends on %s, which in turn waits for it", "dropped that dependency", e.to)
		}
	}
	for _, e := range edges {
		if !isCut[e] {
			d.items[e.from].kept = append(d.items[e.from].kept, e.to)
		}
	}
	for at := range d.items {
		if l.inherit(at, graph, isCut); l.total > maxEdges {
			return errTooManyEdges
		}
		if early := l.early[at]; len(early) > 0 {
			slices.Sort(early)
			d.repaired(at, "is done before %s (prerequisite_unmet): it stays done, and no longer depends on that", slices.Compact(early))
		}
		d.repairStarted(at)
	}
	d.graph = graph
	for _, it := range d.items {
		if it.aside {
			it.parent = noParent // in a plan, a parent waits for every child
		}
	}
	return nil
}

// reportUnusable warns of the stated dependencies that admit passes over.
func (l *linker) reportUnusable(at int) {
	it := l.items[at]
	seen := map[int]bool{}
	for _, e := range it.wants {
		switch {
		case e.kind != stated || seen[e.to]:
		case e.to == at:
			l.repairedGraph(at, plan.Cycle,
				"depends on itself", "dropped that dependency")
		case l.items[e.to].Status == plan.Skipped && it.Status != plan.Skipped:
			l.repaired(at, "depends on %s, which is skipped (prerequisite_unmet): it takes that step's prerequisites instead", e.to)
		}
		seen[e.to] = true
	}
}

// admit returns the edges that the item at from can have, given its status.
// It looks through a skipped item to that one's prerequisites. Where the order
// is only implied it also looks through done items, so that one box ticked
// early does not free all that follow it.
func (l *linker) admit(from int, wants []edge) []edge {
	status := l.items[from].Status
	unfinished := status != plan.Completed && status != plan.Skipped
	var admitted []edge
	seen := map[int]bool{from: true}
	type reached struct {
		edge
		pastDone bool
	}
	queue := make([]reached, 0, len(wants))
	visit := func(to int, kind edgeKind, pastDone bool) {
		if !seen[to] {
			seen[to], queue = true, append(queue, reached{edge{from, to, kind}, pastDone})
		}
	}
	for _, e := range wants {
		visit(e.to, e.kind, false)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		e, target := queue[0], l.items[queue[0].to]
		skipped := target.Status == plan.Skipped && status != plan.Skipped
		done := target.Status == plan.Completed
		switch {
		case skipped, done && e.pastDone:
		case status == plan.Completed && !done:
			l.early[from] = append(l.early[from], e.to)
		default:
			admitted = append(admitted, e.edge)
		}
		if skipped || done && unfinished && e.kind == byOrder {
			for _, next := range target.wants {
				visit(next.to, max(e.kind, stated), e.pastDone || done)
			}
		}
	}
	l.total += len(admitted)
	return admitted
}

// inherit makes an item wait for what its ancestors wait for.
func (l *linker) inherit(at int, graph closure, isCut map[edge]bool) {
	it := l.items[at]
	var wants []edge
	for outer := it.parent; outer != noParent; outer = l.items[outer].parent {
		for _, e := range l.items[outer].wants {
			if e.kind != toChild && !isCut[e] && !l.within(e.to, outer) {
				wants = append(wants, e)
			}
		}
	}
	for _, e := range l.admit(at, wants) {
		switch {
		case slices.Contains(it.kept, e.to):
		case graph.add(e):
			it.kept = append(it.kept, e.to)
		case e.kind != byOrder:
			l.repairedGraph(at, plan.Cycle,
				"would wait for its parent's prerequisite %s, which in turn waits for it", "it does not", e.to)
		}
	}
}

// repairStarted sends back to pending an item that cannot be in progress yet.
// That is no fault in a parent whose children are under way.
func (d *draft) repairStarted(at int) {
	it := d.items[at]
	if it.Status != plan.InProgress {
		return
	}
	var unmet []int
	for _, to := range it.kept {
		if d.items[to].Status != plan.Completed {
			it.Status = plan.Pending
			if !d.within(to, at) {
				unmet = append(unmet, to)
			}
		}
	}
	if it.Status == plan.Pending {
		it.addDetail("Original status", "in progress")
	}
	if len(unmet) > 0 {
		d.repaired(at, "is started before %s is done (prerequisite_unmet): it is pending again", unmet)
	}
}

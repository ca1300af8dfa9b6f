package draft

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/plan"
)

// linker turns what items want into dependencies that keep a plan's invariants.
type linker struct {
	*Draft
	// early has, for each done item, the unfinished ones that it no longer waits for.
	early map[int][]int
	total int
}

func (d *Draft) repairGraph() error {
	if d.Edges > MaxEdges {
		return ErrTooManyEdges
	}
	l := linker{Draft: d, early: map[int][]int{}}
	var edges []edge
	for at, it := range d.Items {
		// Of two edges to one item, the one that gives way last is the one to keep.
		slices.SortStableFunc(it.Wants, func(a, b edge) int { return cmp.Compare(a.Kind, b.Kind) })
		l.reportUnusable(at)
		if edges = append(edges, l.admit(at, it.Wants)...); l.total > MaxEdges {
			return ErrTooManyEdges
		}
	}
	graph, cut := breakCycles(len(d.Items), edges)
	isCut := map[edge]bool{}
	for _, e := range cut {
		isCut[e] = true
		if e.Kind != ByOrder {
			d.RepairedGraph(e.from, plan.Cycle,
				"depends on %s, which in turn waits for it", "dropped that dependency", e.To)
		}
	}
	for _, e := range edges {
		if !isCut[e] {
			d.Items[e.from].kept = append(d.Items[e.from].kept, e.To)
		}
	}
	for at := range d.Items {
		if l.inherit(at, graph, isCut); l.total > MaxEdges {
			return ErrTooManyEdges
		}
		if early := l.early[at]; len(early) > 0 {
			slices.Sort(early)
			d.repaired(at, "is done before %s (prerequisite_unmet): it stays done, and no longer depends on that",
				slices.Compact(early))
		}
		d.repairStarted(at)
	}
	d.graph = graph
	for _, it := range d.Items {
		if it.Detached {
			it.Outer = NoParent // in a plan, a parent waits for every child
		}
	}
	return nil
}

// reportUnusable warns of the stated dependencies that admit passes over.
func (l *linker) reportUnusable(at int) {
	it := l.Items[at]
	seen := map[int]bool{}
	for _, e := range it.Wants {
		switch {
		case e.Kind != Stated || seen[e.To]:
		case e.To == at:
			l.RepairedGraph(at, plan.Cycle,
				"depends on itself", "dropped that dependency")
		case l.Items[e.To].Status == plan.Skipped && it.Status != plan.Skipped:
			l.repaired(at, "depends on %s, which is skipped (prerequisite_unmet): "+
				"it takes that step's prerequisites instead", e.To)
		}
		seen[e.To] = true
	}
}

// admit returns the edges that the item at from can have, given its status.
// It looks through a skipped item to that one's prerequisites. Where the order
// is only implied it also looks through done items, so that one box ticked
// early does not free all that follow it.
func (l *linker) admit(from int, wants []edge) []edge {
	status := l.Items[from].Status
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
		visit(e.To, e.Kind, false)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		e, target := queue[0], l.Items[queue[0].To]
		skipped := target.Status == plan.Skipped && status != plan.Skipped
		done := target.Status == plan.Completed
		switch {
		case skipped, done && e.pastDone:
		case status == plan.Completed && !done:
			l.early[from] = append(l.early[from], e.To)
		default:
			admitted = append(admitted, e.edge)
		}
		if skipped || done && unfinished && e.Kind == ByOrder {
			for _, next := range target.Wants {
				visit(next.To, max(e.Kind, Stated), e.pastDone || done)
			}
		}
	}
	l.total += len(admitted)
	return admitted
}

// inherit makes an item wait for what its ancestors wait for.
func (l *linker) inherit(at int, graph closure, isCut map[edge]bool) {
	it := l.Items[at]
	var wants []edge
	for outer := it.Outer; outer != NoParent; outer = l.Items[outer].Outer {
		for _, e := range l.Items[outer].Wants {
			if e.Kind != ToChild && !isCut[e] && !l.Within(e.To, outer) {
				wants = append(wants, e)
			}
		}
	}
	for _, e := range l.admit(at, wants) {
		switch {
		case slices.Contains(it.kept, e.To):
		case graph.add(e):
			it.kept = append(it.kept, e.To)
		case e.Kind != ByOrder:
			l.RepairedGraph(at, plan.Cycle,
				"would wait for its parent's prerequisite %s, which in turn waits for it", "it does not", e.To)
		}
	}
}

// repairStarted sends back to pending an item that cannot be in progress yet.
// That is no fault in a parent whose children are under way.
func (d *Draft) repairStarted(at int) {
	it := d.Items[at]
	if it.Status != plan.InProgress {
		return
	}
	var unmet []int
	for _, to := range it.kept {
		if d.Items[to].Status != plan.Completed {
			it.Status = plan.Pending
			if !d.Within(to, at) {
				unmet = append(unmet, to)
			}
		}
	}
	if it.Status == plan.Pending {
		it.AddDetail("Original status", "in progress")
	}
	if len(unmet) > 0 {
		d.repaired(at, "is started before %s is done (prerequisite_unmet): it is pending again", unmet)
	}
}

package draft

import (
	"cmp"
	"slices"
)

// closure knows, for an acyclic graph that grows edge by edge, what each item
// waits for, directly or not. It is a bit set for each item.
type closure [][]uint64

func newClosure(items int) closure {
	c := make(closure, items)
	for at := range c {
		c[at] = make([]uint64, (items+63)/64)
		c[at][at/64] = 1 << (at % 64)
	}
	return c
}

func (c closure) reaches(from, to int) bool { return c[from][to/64]&(1<<(to%64)) != 0 }

// add takes the edge unless it would close a cycle.
func (c closure) add(e edge) bool {
	if c.reaches(e.To, e.from) {
		return false
	}
	if c.reaches(e.from, e.To) {
		return true
	}
	for at, row := range c {
		if c.reaches(at, e.from) && !c.reaches(at, e.To) {
			for word, bits := range c[e.To] {
				row[word] |= bits
			}
		}
	}
	return true
}

// maxTrialWork bounds the search for a smaller cut, in edges times items.
const maxTrialWork = 50_000_000

// breakCycles returns the edges to cut, and the closure of the rest. Putting
// back any one of them would make a cycle. The very smallest cut is too costly
// to find, so it cuts edges that point down the file, and then looks for a
// single edge that several cycles share.
func breakCycles(items int, edges []edge) (closure, []edge) {
	edges = slices.Clone(edges)
	slices.SortStableFunc(edges, func(a, b edge) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(max(a.To-a.from, 0), max(b.To-b.from, 0)))
	})
	graph, cut := addInOrder(items, edges)
	work := 0
	for at := 0; at < len(edges) && len(cut) > 1 && work < maxTrialWork; at++ {
		work += len(cut)
		if edges[at].Kind != Stated || cyclesThrough(graph, edges[at], cut) < 2 {
			continue
		}
		work += items * len(edges)
		trial := append(slices.Delete(slices.Clone(edges), at, at+1), edges[at])
		if trialGraph, trialCut := addInOrder(items, trial); len(trialCut) < len(cut) {
			edges, graph, cut = trial, trialGraph, trialCut
			at--
		}
	}
	return graph, cut
}

func addInOrder(items int, edges []edge) (graph closure, cut []edge) {
	graph = newClosure(items)
	for _, e := range edges {
		if !graph.add(e) {
			cut = append(cut, e)
		}
	}
	return graph, cut
}

// cyclesThrough counts the stated edges in cut whose cycle may pass through e.
func cyclesThrough(graph closure, e edge, cut []edge) int {
	count := 0
	for _, c := range cut {
		if c.Kind == Stated && graph.reaches(c.To, e.from) && graph.reaches(e.To, c.from) {
			count++
		}
	}
	return count
}

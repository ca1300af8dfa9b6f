package plan

import (
	"fmt"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file bounds a revision, which holds the store while it runs. Most changes cost what they
// send. Those that go through the graph, or write more than they send, are counted here.

const (
	// mostEffort is counted in visits to a step or an edge. A visit by id costs lookup times as much.
	mostEffort, lookup = 50_000_000, 8
	// mostRewired bounds the bytes of depends_on that a revision works out and records.
	mostRewired = 16 << 20
	// A revision cannot grow a plan past these. Skipped steps count.
	mostSteps, mostEdges = 50_000, 1_000_000
	// Steps get whole copies of an explanation or a denial up to mostCopied bytes in all, and then its start.
	mostCopied, shortCopy = 512 << 10, 500
)

// cost is what a revision has used so far.
type cost struct {
	effort, rewired int
	copied          copies
}

func (c cost) exhausted() bool { return c.effort > mostEffort || c.rewired > mostRewired }

// graphSize counts steps and edges.
type graphSize struct{ steps, edges int }

func (p *Plan) size() graphSize {
	size := graphSize{steps: len(p.Steps)}
	for _, s := range p.Steps {
		size.edges += len(s.DependsOn)
	}
	return size
}

// spendOnGraph counts one pass over the whole graph.
func (r *revision) spendOnGraph() {
	size := r.size()
	r.effort += lookup * (size.steps + size.edges)
}

// pastLimits refuses a revision that was cut short, or that grew the plan too far.
// A plan that is stored with more can still be revised in any other way.
func (r *revision) pastLimits() Refusal {
	switch size := r.size(); {
	case r.rewired > mostRewired:
		return Refuse(TooLarge, "", "It would rewrite more than %d MiB of depends_on. "+
			"Send fewer changes at a time, or let many steps wait for one step in place of each other.", mostRewired>>20)
	case r.effort > mostEffort:
		return Refuse(TooLarge, "", "It goes through the plan too many times. "+
			"Send fewer changes at a time, or put those with the same op next to each other.")
	case size.steps > max(mostSteps, r.sizeBefore.steps):
		return Refuse(TooManySteps, "", "The plan would have %d steps with its skipped ones, and the limit is %d. "+
			"Start a new plan.", size.steps, mostSteps)
	case size.edges > max(mostEdges, r.sizeBefore.edges):
		return Refuse(TooLarge, "", "The plan would have %d dependencies, and the limit is %d. "+
			"Leave out those that follow from others.", size.edges, mostEdges)
	}
	return nil
}

// explanationCopy is the revision's explanation, for one more step to keep.
func (r *revision) explanationCopy() string { return r.copied.of(r.explanation, r.Revision) }

// copies counts the bytes of a text that steps have been given.
type copies int

// of returns the text, which the history has at this revision, for one more step to keep.
func (c *copies) of(whole string, revision int) string {
	if *c += copies(len(whole)); *c <= mostCopied || len(whole) <= shortCopy {
		return whole
	}
	return fmt.Sprintf("%s…[cut: the plan's history has the rest, at revision %d]",
		text.Prefix(whole, shortCopy), revision)
}

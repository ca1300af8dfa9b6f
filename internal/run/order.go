package run

import (
	"slices"

	"github.com/planstep/planstep/plan"
)

// order knows how many steps must follow each step, one after another, before a plan can end.
type order struct {
	revision int
	heights  map[string]int
}

// update measures a plan, unless its graph is the one last measured.
func (o *order) update(p *plan.Plan) {
	if o.heights != nil && o.revision == p.Revision {
		return
	}
	followers := map[string][]string{}
	for _, s := range p.Steps {
		if s.Status == plan.Skipped {
			continue
		}
		if s.Parent != "" {
			followers[s.ID] = append(followers[s.ID], s.Parent)
		}
		for whole := s; whole != nil; whole = p.Step(whole.Parent) { // a part waits for what its whole does
			for _, id := range whole.DependsOn {
				followers[id] = append(followers[id], s.ID)
			}
		}
	}
	o.revision, o.heights = p.Revision, make(map[string]int, len(p.Steps))
	var height func(id string) int
	height = func(id string) int {
		if o.heights[id] == 0 {
			o.heights[id] = 1
			for _, next := range followers[id] {
				o.heights[id] = max(o.heights[id], 1+height(next))
			}
		}
		return o.heights[id]
	}
	for _, s := range p.Steps {
		height(s.ID)
	}
}

// isChain reports whether several steps are left of a plan in which no two could ever be done at once.
func (o *order) isChain(p *plan.Plan) bool {
	heights := map[int]bool{}
	for _, s := range p.Steps {
		if s.Status != plan.Skipped {
			heights[o.heights[s.ID]] = true
		}
	}
	return p.Total-p.Done > 1 && len(heights) == p.Total
}

// longestPathFirst sorts steps so that those which hold up the most start first. Equals keep their order.
func (o *order) longestPathFirst(ids []string) []string {
	return slices.SortedStableFunc(slices.Values(ids), func(a, b string) int { return o.heights[b] - o.heights[a] })
}

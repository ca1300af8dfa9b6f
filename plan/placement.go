package plan

import "github.com/planstep/planstep/internal/sys/lists"

// Placement is where a step stands in the graph.
type Placement struct {
	ID     string `json:"id"`
	Parent string `json:"parent,omitempty"`
	// WaitsFor has its prerequisites, with those of its ancestors.
	WaitsFor []string `json:"waits_for"`
	// AwaitedBy has the steps that name it as a prerequisite, and its parent.
	AwaitedBy []string `json:"awaited_by"`
}

// Placements says where some steps stand.
func (p *Plan) Placements(ids []string) []Placement {
	var placements []Placement
	index := make(map[string]int, len(ids))
	for _, id := range ids {
		if s := p.byID[id]; s != nil {
			index[id] = len(placements)
			placements = append(placements,
				Placement{ID: id, Parent: s.Parent, WaitsFor: lists.Distinct(p.prerequisites(s)), AwaitedBy: []string{}})
		}
	}
	for _, s := range p.Steps {
		if s.skipped() {
			continue
		}
		for _, awaited := range [][]string{p.own(s), idsOf(s.children)} {
			for _, id := range awaited {
				if i, asked := index[id]; asked {
					placements[i].AwaitedBy = append(placements[i].AwaitedBy, s.ID)
				}
			}
		}
	}
	return placements
}

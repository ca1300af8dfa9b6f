package link

import (
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
)

// newCatalogue returns the catalogue with the items, wordings and removals that the comparison brings in.
func (c *comparison) newCatalogue() reading {
	catalogue, at := c.catalogue(), map[string]int{}
	catalogue.Entries = slices.Clone(catalogue.Entries)
	if c.edits.Goal != "" {
		catalogue.Goal, catalogue.Former = c.next.Goal, remember(catalogue.Former, catalogue.Goal)
	}
	if c.edits.Constraints != "" {
		catalogue.Former = remember(catalogue.Former, catalogue.Constraints)
		catalogue.Constraints, catalogue.ConstraintsBytes = c.next.Constraints, c.next.ConstraintsBytes
	}
	for i, e := range catalogue.Entries {
		at[e.Step] = i
	}
	for _, e := range c.next.Entries {
		i, known := at[e.Step]
		if e.Needs = nil; !known {
			catalogue.Entries = append(catalogue.Entries, e)
			continue
		}
		old := catalogue.Entries[i]
		if e.Former = old.Former; c.reworded[e.Step] {
			e.Former = remember(e.Former, old.Wording)
		}
		e.Removed = old.Removed && slices.Contains(c.waiting[unticked], e.Step) // it is back, but not yet reopened
		if c.reworded[e.Step] || old.Wording == e.Wording {
			catalogue.Entries[i] = e
		}
	}
	for _, id := range c.edits.Removed {
		catalogue.Entries[at[id]].Removed = true
	}
	return catalogue
}

// remember adds a wording to the latest few, unless they have it.
func remember(former []string, wording string) []string {
	const mostFormer = 20
	if slices.Contains(former, wording) {
		return former
	}
	return lists.AppendLatest(former, wording, mostFormer)
}

package draft

import (
	"cmp"
	"slices"
)

// ChainByPriority orders stories as Ralph runs them: each builds on those before it.
func (d *Draft) ChainByPriority() {
	order := d.Positions()
	if !slices.ContainsFunc(d.Items, func(it *Item) bool { return it.Priority == nil }) {
		slices.SortStableFunc(order, func(a, b int) int {
			return cmp.Compare(*d.Items[a].Priority,
				*d.Items[b].Priority)
		})
	}
	d.Chain(order)
}

func (d *Draft) Positions() []int {
	all := make([]int, len(d.Items))
	for at := range all {
		all[at] = at
	}
	return all
}

// Chain makes each item wait for the one before it, passing over those that hold nothing up.
func (d *Draft) Chain(order []int) {
	previous := NoParent
	for _, at := range order {
		if previous != NoParent {
			d.Want(at, previous, ByOrder)
		}
		if !d.Items[at].Detached {
			previous = at
		}
	}
}

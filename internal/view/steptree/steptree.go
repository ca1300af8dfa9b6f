// Package steptree lays a plan's steps out as the tree that their parents make.
package steptree

import "github.com/planstep/planstep/plan"

// Row is a step at its place in the tree.
type Row struct {
	*plan.DocumentStep
	// Index is its position in the plan, and Depth is 0 at the top level.
	Index, Depth int
	// Previous is the id of the sibling before it, if any.
	Previous string
	Children []*Row
}

// Roots returns the top level. Siblings keep the plan's order.
func Roots(steps []plan.DocumentStep) []*Row {
	byParent := map[string][]int{}
	for i, step := range steps {
		byParent[step.Parent] = append(byParent[step.Parent], i)
	}
	var under func(parent string, depth int) []*Row
	under = func(parent string, depth int) (rows []*Row) {
		previous, members := "", byParent[parent]
		delete(byParent, parent) // so that a blank id cannot lead back to the top
		for _, i := range members {
			row := &Row{DocumentStep: &steps[i], Index: i, Depth: depth, Previous: previous}
			row.Children, previous = under(row.ID, depth+1), row.ID
			rows = append(rows, row)
		}
		return rows
	}
	return under("", 0)
}

// Rows lists every step, each parent just before what lies under it.
func Rows(steps []plan.DocumentStep) []*Row { return flatten(nil, Roots(steps)) }

func flatten(all, rows []*Row) []*Row {
	for _, row := range rows {
		all = flatten(append(all, row), row.Children)
	}
	return all
}

// Prerequisites are the row's own, without the children that an imported parent lists.
func (r *Row) Prerequisites() (ids []string) {
	below := map[string]bool{}
	for _, row := range flatten(nil, r.Children) {
		below[row.ID] = true
	}
	for _, id := range r.DependsOn {
		if !below[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

// Progress counts the children that are completed, and those that are not skipped.
func (r *Row) Progress() (done, total int) {
	for _, child := range r.Children {
		if child.Status == plan.Completed {
			done++
		}
		if child.Status != plan.Skipped {
			total++
		}
	}
	return done, total
}

package planfile

import (
	"slices"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// deepestParent is the level of the deepest step that can have children, from 1.
const deepestParent = 2

// nest gives steps their items' parents. The order is already in the dependencies, so an item
// that lies too deep, or whose family breaks a rule of sub-steps, loses nothing by moving up.
func (d *draft) nest(steps []plan.DocumentStep) {
	fits := d.fittingParents()
	nested := false
	for at, it := range d.items {
		var above []int
		for outer := it.parent; outer != noParent; outer = d.items[outer].parent {
			if fits[outer] {
				above = append(above, outer)
			}
		}
		if len(above) > 0 {
			steps[at].Parent, nested = d.items[above[max(len(above)-deepestParent, 0)]].ID, true
		}
	}
	if !nested {
		return
	}
	// Families that fit one by one may still form a cycle together, through finished steps.
	p, _ := plan.Import(plan.Call{}, plan.Header{}, &plan.Document{Steps: steps})
	if p.Admit(plan.Rules{MaxSteps: validate.MaxSteps}) != nil {
		for at := range steps {
			steps[at].Parent = ""
		}
	} else if d.treeIsImplied {
		d.dropImplied(steps)
	}
}

// fittingParents says which items could be the parent of all that lies under them.
func (d *draft) fittingParents() []bool {
	fits, own := make([]bool, len(d.items)), make([][]int, len(d.items))
	for at, it := range d.items {
		fits[at] = true
		own[at] = slices.DeleteFunc(slices.Clone(it.kept), func(to int) bool { return d.within(to, at) })
	}
	for at, it := range d.items {
		for outer := it.parent; outer != noParent; outer = d.items[outer].parent {
			fits[outer] = fits[outer] && d.fitsUnder(at, outer, own[outer])
		}
	}
	return fits
}

// fitsUnder reports whether making an item a sub-step would add no wait and contradict no status.
func (d *draft) fitsUnder(at, outer int, prerequisites []int) bool {
	it, parent := d.items[at], d.items[outer]
	if d.graph.reaches(at, outer) || !it.finished() && (parent.finished() || !d.graph.reaches(outer, at)) {
		return false
	}
	return !slices.ContainsFunc(prerequisites, func(to int) bool {
		met := d.items[to].Status == plan.Completed || it.Status == plan.Skipped
		return d.graph.reaches(to, at) || !met && (it.Status == plan.Completed || !d.graph.reaches(at, to))
	})
}

// dropImplied takes out the dependencies that only repeat the tree, and that the file did not state.
func (d *draft) dropImplied(steps []plan.DocumentStep) {
	for at, it := range d.items {
		written := map[int]bool{}
		for _, e := range it.wants {
			written[e.to] = written[e.to] || e.kind != toChild
		}
		steps[at].DependsOn = []string{}
		for _, to := range it.kept {
			inherited := it.parent != noParent && steps[at].Parent == d.items[it.parent].ID &&
				slices.Contains(d.items[it.parent].kept, to) && !d.within(to, it.parent)
			if written[to] || !inherited && steps[to].Parent != it.ID {
				steps[at].DependsOn = append(steps[at].DependsOn, d.items[to].ID)
			}
		}
	}
}

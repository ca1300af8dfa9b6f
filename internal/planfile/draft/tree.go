package draft

import (
	"slices"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// deepestParent is the level of the deepest step that can have children, from 1.
const deepestParent = 2

// nest gives steps their items' parents. The order is already in the dependencies, so an item
// that lies too deep, or whose family breaks a rule of sub-steps, loses nothing by moving up.
func (d *Draft) nest(steps []plan.DocumentStep) {
	fits := d.fittingParents()
	nested := false
	for at, it := range d.Items {
		var above []int
		for outer := it.Outer; outer != NoParent; outer = d.Items[outer].Outer {
			if fits[outer] {
				above = append(above, outer)
			}
		}
		if len(above) > 0 {
			steps[at].Parent, nested = d.Items[above[max(len(above)-deepestParent, 0)]].ID, true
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
	} else if d.TreeIsImplied {
		d.dropImplied(steps)
	}
}

// fittingParents says which items could be the parent of all that lies under them.
func (d *Draft) fittingParents() []bool {
	fits, own := make([]bool, len(d.Items)), make([][]int, len(d.Items))
	for at, it := range d.Items {
		fits[at] = true
		own[at] = slices.DeleteFunc(slices.Clone(it.kept), func(to int) bool { return d.Within(to, at) })
	}
	for at, it := range d.Items {
		for outer := it.Outer; outer != NoParent; outer = d.Items[outer].Outer {
			fits[outer] = fits[outer] && d.fitsUnder(at, outer, own[outer])
		}
	}
	return fits
}

// fitsUnder reports whether making an item a sub-step would add no wait and contradict no status.
func (d *Draft) fitsUnder(at, outer int, prerequisites []int) bool {
	it, parent := d.Items[at], d.Items[outer]
	if d.graph.reaches(at, outer) || !it.Finished() && (parent.Finished() || !d.graph.reaches(outer, at)) {
		return false
	}
	return !slices.ContainsFunc(prerequisites, func(to int) bool {
		met := d.Items[to].Status == plan.Completed || it.Status == plan.Skipped
		return d.graph.reaches(to, at) || !met && (it.Status == plan.Completed || !d.graph.reaches(at, to))
	})
}

// dropImplied takes out the dependencies that only repeat the tree, and that the file did not state.
func (d *Draft) dropImplied(steps []plan.DocumentStep) {
	for at, it := range d.Items {
		written := map[int]bool{}
		for _, e := range it.Wants {
			written[e.To] = written[e.To] || e.Kind != ToChild
		}
		steps[at].DependsOn = []string{}
		for _, to := range it.kept {
			inherited := it.Outer != NoParent && steps[at].Parent == d.Items[it.Outer].ID &&
				slices.Contains(d.Items[it.Outer].kept, to) && !d.Within(to, it.Outer)
			if written[to] || !inherited && steps[to].Parent != it.ID {
				steps[at].DependsOn = append(steps[at].DependsOn, d.Items[to].ID)
			}
		}
	}
}

package plan

import "slices"

// sweep is how far a run of reopens has gone through the graph. What one has sent
// back the next need not visit, so together they cost a single walk.
type sweep struct {
	outline
	reached []bool
}

// newlyBehind returns the steps downstream of a reopened step and its parts, but for those that an earlier reopen
// of the same sweep has reached.
func (r *revision) newlyBehind(s *Step, parts []*Step, wasSkipped bool) (steps []*Step) {
	if r.sweep == nil {
		r.spendOnGraph()
		o := r.outline()
		r.sweep = &sweep{o, make([]bool, len(o.dependents))}
	} else if wasSkipped && s.parent != nil { // its parent waits for it again
		i := r.sweep.position[s.ID]
		r.sweep.dependents[i] = append(r.sweep.dependents[i], r.sweep.position[s.Parent])
	}
	var from []int
	for _, reopened := range append(parts, s) {
		i := r.sweep.position[reopened.ID]
		from, r.sweep.reached[i] = append(from, i), true
		r.effort += 4*lookup + len(r.sweep.dependents[i])
	}
	found := r.sweep.spread(from, r.sweep.reached)
	slices.Sort(found)
	for _, i := range found {
		if i < len(r.sweep.steps) && !r.sweep.steps[i].skipped() {
			steps = append(steps, r.sweep.steps[i])
		}
	}
	return steps
}

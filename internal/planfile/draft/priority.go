package draft

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/plan"
)

// usualPriority is that of a task with none. The lower number goes first, as in beads and Ralph.
const usualPriority = 2

var priorityWords = map[string]float64{
	"critical": 0, "urgent": 0, "highest": 0, "blocker": 0, "high": 1, "medium": 2, "normal": 2, "low": 3, "lowest": 4,
}

// SetPriority reads a word, a number or "P1".
func (it *Item) SetPriority(word string) {
	rank, known := priorityWords[Squash(word)]
	if number, err := strconv.ParseFloat(strings.TrimLeft(word, "Pp"), 64); err == nil {
		rank, known = number, true
	}
	if known {
		it.Priority = &rank
	}
}

// sortByPriority puts the urgent steps first, since the first ready step is the one handed out.
// The file's order stays if it could never hand out the wrong one.
func (d *Draft) sortByPriority(steps []plan.DocumentStep) {
	ranks := make([]float64, len(d.Items))
	for at := range d.Items {
		ranks[at] = usualPriority
		for outer := at; outer != NoParent; outer = d.Items[outer].Outer {
			if stated := d.Items[outer].Priority; stated != nil {
				ranks[at] = *stated
				break
			}
		}
	}
	if !d.needsSorting(ranks) {
		return
	}
	byID := map[string]float64{}
	for at, it := range d.Items {
		// A parent stays above its children.
		for outer := it.Outer; outer != NoParent; outer = d.Items[outer].Outer {
			ranks[outer] = min(ranks[outer], ranks[at])
		}
	}
	for at, it := range d.Items {
		byID[it.ID] = ranks[at]
	}
	slices.SortStableFunc(steps, func(a, b plan.DocumentStep) int { return cmp.Compare(byID[a.ID], byID[b.ID]) })
}

func (d *Draft) needsSorting(ranks []float64) bool {
	if slices.IsSorted(ranks) {
		return false
	}
	for late, it := range d.Items {
		for early := 0; early < late && !it.Finished(); early++ {
			if ranks[late] < ranks[early] && !d.Items[early].Finished() &&
				!d.graph.reaches(late, early) && !d.graph.reaches(early, late) {
				return true
			}
		}
	}
	return false
}

package planfile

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

// setPriority reads a word, a number or "P1".
func (it *item) setPriority(word string) {
	rank, known := priorityWords[squash(word)]
	if number, err := strconv.ParseFloat(strings.TrimLeft(word, "Pp"), 64); err == nil {
		rank, known = number, true
	}
	if known {
		it.priority = &rank
	}
}

// sortByPriority puts the urgent steps first, since the first ready step is the one handed out.
// The file's order stays if it could never hand out the wrong one.
func (d *draft) sortByPriority(steps []plan.DocumentStep) {
	ranks := make([]float64, len(d.items))
	for at := range d.items {
		ranks[at] = usualPriority
		for outer := at; outer != noParent; outer = d.items[outer].parent {
			if stated := d.items[outer].priority; stated != nil {
				ranks[at] = *stated
				break
			}
		}
	}
	if !d.needsSorting(ranks) {
		return
	}
	byID := map[string]float64{}
	for at, it := range d.items {
		// A parent stays above its children.
		for outer := it.parent; outer != noParent; outer = d.items[outer].parent {
			ranks[outer] = min(ranks[outer], ranks[at])
		}
	}
	for at, it := range d.items {
		byID[it.ID] = ranks[at]
	}
	slices.SortStableFunc(steps, func(a, b plan.DocumentStep) int { return cmp.Compare(byID[a.ID], byID[b.ID]) })
}

func (d *draft) needsSorting(ranks []float64) bool {
	if slices.IsSorted(ranks) {
		return false
	}
	for late, it := range d.items {
		for early := 0; early < late && !it.finished(); early++ {
			if ranks[late] < ranks[early] && !d.items[early].finished() &&
				!d.graph.reaches(late, early) && !d.graph.reaches(early, late) {
				return true
			}
		}
	}
	return false
}

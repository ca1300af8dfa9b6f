package link

import (
	"errors"
	"slices"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/plan"
)

var errOtherWork = errors.New("it is unlike this plan's file, so it may be of another branch or for other work")

// likeness is the evidence for and against a copy being a plan's. A name such as prd.json is used again for other
// work, and so are ids such as T001, and items such as "Write the tests".
type likeness struct {
	// alike counts the items whose titles are like their steps', out of as many as could be.
	alike, possible int
	// differences counts the items that are new, gone or retitled, and otherMarks those whose mark is not their step's.
	differences, otherMarks int
	// retitled is true if an item has a title that its step never had, and replaced if some are new and others gone.
	retitled, replaced bool
	newTitle           bool
	// The ticks are kept if the copy has most of those that it should have, and lost if it has not. With no step
	// completed they are neither.
	ticksKept, ticksLost, noTicks bool
	neverRead, finished, closed   bool
	// atHome is true in a worktree that has been read, on a branch that has been synced. It asks git.
	atHome func() bool
}

func (st *state) likeness(v *version) likeness {
	l := likeness{
		neverRead: st.neverRead(), finished: st.header.Done == st.header.Total, closed: st.header.State.Closed(),
		atHome: func() bool { return !st.neverRead() && st.whereabouts.synced(v.branch()) },
	}
	expected := st.last()
	if l.neverRead {
		expected = st.catalogue()
		expected.Entries = slices.DeleteFunc(slices.Clone(expected.Entries), func(e entry) bool { return e.Removed })
	}
	goal := digest(v.doc().Goal)
	l.newTitle = goal != expected.Goal && !st.hasHadGoal(goal)
	l.possible = min(len(v.was), len(expected.Entries))

	found, strangers := map[string]planfile.Item{}, 0
	for at, it := range v.items() {
		was := v.was[at]
		if was == nil || !planfile.Alike(was.Title, it.Title) && !st.hasHadTitle(*was, it) {
			strangers++
			continue
		}
		if found[was.Step] = it; !st.hasHadTitle(*was, it) {
			l.retitled = true
			l.differences++
		}
		if markOf(it.Mark) != markOf(st.steps[was.Step].Status) {
			l.otherMarks++
		}
	}
	gone, ticks, shown := 0, 0, 0
	for _, e := range expected.Entries {
		it, present := found[e.Step]
		if !present {
			gone++
		}
		completed := st.steps[e.Step].Status == plan.Completed
		if completed && (e.Mark == plan.Completed || l.neverRead && e.Markable) {
			if ticks++; it.Mark == plan.Completed {
				shown++
			}
		}
	}
	l.alike, l.differences, l.replaced = len(found), l.differences+strangers+gone, strangers > 0 && gone > 0
	l.ticksKept = 2*shown > ticks
	l.ticksLost, l.noTicks = ticks > 0 && !l.ticksKept, ticks > 0 && shown == 0
	return l
}

func (st *state) hasHadGoal(goal string) bool {
	return goal == st.catalogue().Goal || slices.Contains(st.catalogue().Former, goal)
}

// hasHadTitle reports whether an item is worded as this copy or any other has had it.
func (st *state) hasHadTitle(was entry, it planfile.Item) bool {
	if planfile.SameTitle(was.Item, it) {
		return true
	}
	known := st.known()[was.Step]
	return planfile.SameTitle(known.Item, it) || slices.Contains(known.Former, it.Wording)
}

// isOtherWork errs towards a new plan. That loses nothing, while new work that is taken for old reads as done.
func (l likeness) isOtherWork() bool {
	switch {
	case l.possible > 1 && 3*l.alike < l.possible, l.newTitle && l.replaced, l.closed && l.noTicks:
		return true
	case l.ticksKept:
		return false
	case l.newTitle:
		return l.retitled || l.ticksLost || l.finished || l.neverRead && l.differences > 0
	case l.finished, l.neverRead && l.ticksLost:
		return l.retitled || l.replaced
	}
	return l.replaced && 3*l.alike <= 2*l.possible && !l.atHome()
}

// outranks is for a copy that could be this plan's or a newer one's.
func (l likeness) outranks(other likeness) bool {
	if l.atHome() || other.atHome() {
		return !other.atHome()
	}
	return l.differences+l.otherMarks < other.differences+other.otherMarks
}

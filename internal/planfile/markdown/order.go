package markdown

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
)

// ordering is what a Markdown file says of its tasks' order.
type ordering struct {
	// lines has each task's title and text.
	lines [][]sourceLine
	// parallel marks the tasks that need not wait for the one before, and states those that name all they wait for.
	parallel, states []bool
	// afterAll marks those that say that they wait for all above.
	afterAll []bool
	// sentences are the lines that were read apart from any task.
	sentences map[int]bool
	// denied has the pairs of which the first is said not to wait for the second.
	denied map[[2]int]bool
	// sectionNeeds has the prerequisites that are stated under a section's heading.
	sectionNeeds map[*heading][]int
}

// order gives each task its prerequisites: those it states, or else those that
// its place in the file implies.
func (c *checklist) order(file outline) error {
	c.states, c.afterAll = make([]bool, len(c.Items)), make([]bool, len(c.Items))
	c.sentences, c.denied, c.sectionNeeds = map[int]bool{}, map[[2]int]bool{}, map[*heading][]int{}
	c.readDiagrams(file)
	c.readProse(file.loose)
	for at, lines := range c.lines {
		for _, s := range c.dependencyStatements(lines) {
			if c.state(at, s); c.Edges > draft.MaxEdges {
				return draft.ErrTooManyEdges
			}
		}
		c.noteMentions(at, lines)
	}
	for _, h := range file.headings {
		if h.hasTasks() && h.path != "" && h.end-h.first < len(c.Items) {
			c.readSectionNeeds(h)
		}
	}
	families := map[int][]int{}
	for at, it := range c.Items {
		families[it.Outer] = append(families[it.Outer], at)
	}
	needs := c.siblingNeeds()
	for parent := draft.NoParent; parent < len(c.Items) && c.Edges <= draft.MaxEdges; parent++ {
		c.sequence(prerequisitesFirst(families[parent], needs))
	}
	return nil
}

// understand reads a statement that is about the task at from. It warns if that is surely one of order, and unclear.
func (c *checklist) understand(from int, s statement) (r referenced, none bool) {
	if nonePattern().MatchString(s.text) {
		return r, s.labelled && !s.weak || s.text != ""
	}
	if s.weak && s.line.loose && stepLabelPattern().MatchString(s.text) && c.boxes[from].level > 0 &&
		c.boxes[from].id != "" &&
		!stepLabelPattern().MatchString(c.boxes[from].under.text) {
		return r, false // one of the task's own steps
	}
	r, unsure := c.worded(s, from)
	if r.empty() && s.labelled {
		r.found = c.titled(s.text, from)
	}
	if unsure || r.empty() && !r.group && s.labelled && !s.weak && !s.denied && !allAbovePattern().MatchString(s.text) {
		c.doubtLine(s.line, draft.NotADependency)
	}
	return r, false
}

// titled finds the tasks in a list of whole titles.
func (c *checklist) titled(list string, from int) (found []int) {
	list, _, _ = strings.Cut(list, ")")
	if at, ok := c.byTitle[draft.Squash(list)]; ok && at != from {
		return []int{at}
	}
	for title := range strings.SplitSeq(strings.ReplaceAll(list, " and ", ","), ",") {
		at, ok := c.byTitle[draft.Squash(title)]
		if !ok || at == from {
			return nil
		}
		found = append(found, at)
	}
	return found
}

// state applies what a task says of its own order.
func (c *checklist) state(at int, s statement) {
	r, none := c.understand(at, s)
	if s.line.loose && !s.labelled && !r.empty() && c.mayStateOrder(s.line.text) {
		c.doubtLine(s.line, draft.NotADependency) // a sentence about other tasks
		return
	}
	c.relate(referenced{found: []int{at}}, r, s)
	if !s.denied && !s.reversed {
		c.states[at] = c.states[at] || none || len(r.found) > 0
		c.afterAll[at] = c.afterAll[at] || allAbovePattern().MatchString(s.text)
	}
}

func (c *checklist) readSectionNeeds(h *heading) {
	for _, s := range c.dependencyStatements(append([]sourceLine{h.sourceLine}, h.intro...)) {
		if !s.labelled || s.denied {
			continue
		}
		r, none := c.understand(h.first, s)
		if len(r.unknown) > 0 {
			c.doubtLine(s.line, draft.NotADependency)
		}
		r.unknown, r.found = nil, slices.DeleteFunc(r.found, func(to int) bool { return to >= h.first && to < h.end })
		if s.reversed {
			c.relate(referenced{found: c.required(h, draft.NoParent), group: true}, r, s)
		} else if none || len(r.found) > 0 {
			c.sectionNeeds[h] = append(c.sectionNeeds[h], r.found...)
		}
	}
}

// statingSection returns the nearest heading above a task that states its prerequisites.
func (c *checklist) statingSection(at int) *heading {
	for h := c.boxes[at].under; h != nil && c.Items[at].Outer < h.first; h = h.parent {
		if _, states := c.sectionNeeds[h]; states {
			return h
		}
	}
	return nil
}

// siblingNeeds has, for each task, the siblings that it or a task under it is stated to need some of.
func (c *checklist) siblingNeeds() [][]int {
	depths, needs := make([]int, len(c.Items)), make([][]int, len(c.Items))
	for at, it := range c.Items {
		if it.Outer != draft.NoParent {
			depths[at] = depths[it.Outer] + 1
		}
	}
	lift := func(from, to int) {
		for c.Items[from].Outer != c.Items[to].Outer {
			if depths[from] > depths[to] {
				from = c.Items[from].Outer
			} else {
				to = c.Items[to].Outer
			}
		}
		needs[from] = append(needs[from], to)
	}
	for at, it := range c.Items {
		for _, e := range it.Wants {
			lift(at, e.To)
		}
		if h := c.statingSection(at); h != nil && at == h.first {
			for _, to := range c.sectionNeeds[h] {
				lift(at, to)
			}
		}
	}
	return needs
}

// prerequisitesFirst moves a task ahead of an earlier sibling that states a
// need for it, so that the implied order never contradicts a stated one.
func prerequisitesFirst(siblings []int, needs [][]int) []int {
	ordered := make([]int, 0, len(siblings))
	seen := map[int]bool{}
	var place func(at int)
	place = func(at int) {
		if seen[at] {
			return
		}
		seen[at] = true
		for _, to := range needs[at] {
			place(to)
		}
		ordered = append(ordered, at)
	}
	for _, at := range siblings {
		place(at)
	}
	return ordered
}

// sequence makes each task wait for all before it, except that a run of [P]
// tasks under one heading do not wait for each other.
func (c *checklist) sequence(siblings []int) {
	var loose []int // earlier tasks that nothing waits for yet
	var base []int  // what was loose when this run began
	previous := draft.NoParent
	for _, at := range siblings {
		it, sameSection := c.Items[at], previous != draft.NoParent && c.boxes[at].section == c.boxes[previous].section
		if !sameSection || !c.parallel[at] || !c.parallel[previous] {
			base = slices.Clone(loose)
		}
		c.imply(at, base)
		if sameSection && it.Detached && it.BlockedFor != "" && c.Items[previous].Detached &&
			c.Items[previous].BlockedFor != "" && !c.states[at] {
			c.Want(at, previous, draft.ByOrder) // the steps of a rollback keep their order
		}
		if previous = at; it.Detached {
			continue
		}
		awaited := map[int]bool{}
		for _, e := range it.Wants {
			awaited[e.To] = true
		}
		loose = append(slices.DeleteFunc(loose, func(to int) bool { return awaited[to] }), at)
	}
}

// imply makes a task wait for the earlier ones, as far as nothing else is stated.
func (c *checklist) imply(at int, earlier []int) {
	if c.states[at] && !c.afterAll[at] {
		earlier = nil
	}
	if h := c.statingSection(at); h != nil && !c.afterAll[at] {
		earlier = slices.DeleteFunc(slices.Clone(earlier), func(to int) bool { return to < h.first || to >= h.end })
		if len(earlier) == 0 {
			for _, to := range c.sectionNeeds[h] {
				c.Want(at, to, draft.Stated)
			}
		}
	}
	for _, to := range earlier {
		if !c.denied[[2]int{at, to}] {
			c.Want(at, to, draft.ByOrder)
			continue
		}
		for _, e := range c.Items[to].Wants {
			if e.Kind != draft.ToChild && !c.denied[[2]int{at, e.To}] {
				c.Want(at, e.To, draft.ByOrder)
			}
		}
	}
}

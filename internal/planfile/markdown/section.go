package markdown

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// sectionState is what a heading that is no task says of the tasks under it.
type sectionState struct {
	draft.Item
	// done is the line that says that they are all done, if one does.
	done sourceLine
	// unsure says that the line may be about a part only, as "Status: Done (phase 1)" at the top of a file is.
	unsure bool
}

// findSectionStatuses gives each heading the status under it: a line "Status: …", or a section of that name
// that starts with nothing but one.
func (o *outline) findSectionStatuses() {
	for _, h := range o.headings {
		if own, _ := statusLines(h.intro); len(own) > 0 {
			h.stated = slices.Concat(h.stated, own[:1])
		} else if statusNames[draft.Squash(h.text)] && len(h.intro) > 0 {
			if s := readStatusText(h.intro[0], h.intro[0].text, 0); s.status() != "" && !s.hasRemark() {
				h.parent.stated = slices.Concat(h.parent.stated, []statusText{s})
			}
		}
	}
}

// stateOf reads a heading's own words, the status under it, and the rows of tables about it.
func (c *checklist) stateOf(h *heading) *sectionState {
	if said, known := c.sectionStates[h]; known {
		return said
	}
	said := &sectionState{}
	c.sectionStates[h] = said
	title := cmp.Or(h.label.title, h.text)
	if h.path != "" {
		c.obeyHeading(&said.Item, h, title)
	}
	// A tick on a heading with no number is as often an ornament.
	if _, word := cutHeadingStatus(title); h.label.id != "" && draft.StatusOf(word) == plan.Completed ||
		h.path != "" && (draft.StatusWords[draft.Squash(title)] == plan.Completed ||
			finishedPattern().MatchString(title)) {
		said.done = h.sourceLine
	}
	for _, s := range h.stated {
		switch status := s.status(); {
		case status == plan.Completed:
			said.done, said.unsure = s.line, h.path == "" && s.hasRemark()
		case h.path != "":
			holdBack(&said.Item, s)
		case status == plan.Skipped, status == plan.Blocked:
			c.doubtLine(s.line, "holds back the whole plan, but its steps are read as they are marked")
		}
	}
	return said
}

func (c *checklist) obeyHeading(said *draft.Item, h *heading, title string) {
	said.Obey(title)
	rollback := rollbackPattern().MatchString(title) && !h.label.isTask
	switch {
	case rollback && h.label.id != "" && draft.Squash(title) == "rollback":
		// Among numbered sections it is as often a feature to build.
		c.Notes = append(c.Notes, fmt.Sprintf(
			`Line %d: %s is read as work to do. If it is only for a failure, add "(on failure)".`,
			h.number, text.Quote(h.text)))
	case rollback:
		said.SetAside(plan.OnFailure)
		said.Block(fmt.Sprintf("To be run only after a failure: it is under %s.", text.Quote(h.text)))
	case laterPattern().MatchString(title):
		said.SetAside(plan.Deferred)
		said.Block(fmt.Sprintf("Deferred: it is under %s.", text.Quote(h.text)))
	case ruledOutPattern().MatchString(title):
		said.RuleOut(title)
	}
}

// sectionsOver yields what is said of each section that a task stands in, and of the whole file.
func (c *checklist) sectionsOver(box *checkbox) iter.Seq[*sectionState] {
	return func(yield func(*sectionState) bool) {
		for h := box.under; h != nil; h = h.parent {
			if !h.inTask && !yield(c.stateOf(h)) {
				return
			}
		}
	}
}

// obeySections holds a task back as its sections say. A subtask follows its parent.
func (c *checklist) obeySections(it *draft.Item, box *checkbox) {
	if !box.topOfSection() {
		return
	}
	for said := range c.sectionsOver(box) {
		if it.Aside = cmp.Or(said.Aside, it.Aside); said.Detached {
			it.Detached = true
		}
		it.Priority, it.Approval = cmp.Or(it.Priority, said.Priority), it.Approval || said.Approval
		if said.Status == plan.Blocked {
			it.Block(said.BlockedFor)
		} else if said.Status == plan.Skipped && !it.Finished() {
			it.Status, it.Explanation = plan.Skipped, said.Explanation
		}
	}
}

// passDownDone completes the tasks that have no status of their own, where their parent or section is done.
func (c *checklist) passDownDone() {
	var reasons []int
	hasParts := map[int]bool{}
	for _, it := range c.Items {
		hasParts[it.Outer] = hasParts[it.Outer] || len(it.Marks) > 0
	}
	for at, it := range c.Items {
		box := c.boxes[at]
		if box.written != "" || len(box.stated)+len(box.criteria) > 0 || it.Status != plan.Pending || it.Detached ||
			hasParts[at] {
			continue
		}
		done := it.Outer != draft.NoParent && c.Items[it.Outer].Status == plan.Completed
		for said := range c.sectionsOver(box) {
			if said.done.number > 0 && !said.unsure && it.Outer == draft.NoParent && !done {
				done, reasons = true, append(reasons, said.done.number)
			}
		}
		if done {
			it.Status, it.Marked = plan.Completed, plan.Completed
		}
	}
	slices.Sort(reasons)
	c.Notes = append(c.Notes, noteLines("Tasks with no status of their own are completed, as their section or file is",
		slices.Compact(reasons))...)
}

// doubtDoneSections warns where a section is said to be done, and has a task that is not.
func (c *checklist) doubtDoneSections() {
	for at, it := range c.Items {
		box := c.boxes[at]
		if it.Finished() || it.Detached || !box.topOfSection() {
			continue
		}
		for said := range c.sectionsOver(box) {
			if said.done.number > 0 {
				c.doubtLine(said.done, disagrees)
			}
		}
	}
}

// joinSummaries makes a checkbox such as "Phase 2: Rides" the parent of the tasks in that phase's section further down.
func (o *outline) joinSummaries(r roles) {
	byLine, joined := map[int]int{}, false
	for at, box := range o.boxes {
		byLine[box.line] = at
	}
	for _, h := range o.headings {
		summary, found := byLine[r.describes[h.number]]
		if !found || h.label.group == "" {
			continue
		}
		for _, box := range o.boxes[h.first:h.end] {
			if box.parent == draft.NoParent && summary < h.first {
				box.parent, box.summarised, joined = summary, true, true
			}
		}
	}
	for _, box := range o.boxes {
		if label := box.groupLabel(); label.group != "" {
			if box.group = label.group + label.id; joined {
				box.id = label.id
			}
		}
	}
}

// groupLabel is the label of a checkbox that stands for a section.
func (box *checkbox) groupLabel() headingLabel {
	if box.written == "" || !strings.ContainsAny(text.Prefix(box.text, 24), "0123456789") {
		return headingLabel{}
	}
	if label := parseHeadingLabel(box.text); label.group != "" && label.punctuated {
		return label
	}
	return headingLabel{}
}

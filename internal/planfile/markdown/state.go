package markdown

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const ticks = "✅✔✓☑"

var (
	// headingStatusPattern finds what may be a status at either end of a heading: "✅", "[DONE]", "(in progress)",
	// "— done".
	headingStatusPattern = text.LazyRegexp(`^\[([\pL -]{2,16})\]\s*|\s*(?:[(\[（]([^()\[\]（）]{2,24})[)\]）]` +
		`|(?: [-–—]|[✅✔✓☑]\x{FE0F}?) +\**([\pL ]{2,16})\**)$`)
	tickPattern            = text.LazyRegexp(`^(\d+[.)] )?\s*[✅✔✓☑]\x{FE0F}?\s*|\s*[✅✔✓☑]\x{FE0F}?\s*$`)
	datePattern            = text.LazyRegexp(` \(\d{4}-\d\d-\d\d\)$`)
	parallelHeadingPattern = text.LazyRegexp(`(?i)(?:\(| [-–—] )(?:(?:can )?run )?(?:in )?parallel(?:\)|$)|\(P\)|\[P\]`)
	approvalNames          = draft.WordsBy(map[bool]string{
		true: "approval gate humangate requiresapproval needsapproval humanapproval",
	})
)

func (box *checkbox) status(struck bool) plan.Status {
	word := draft.StatusOf(box.mark)
	switch {
	case isWord(box.mark) && (!struck || word == plan.Completed):
		return word
	case !isWord(box.mark) && strings.ContainsAny(box.mark, doneMarks):
		return plan.Completed
	case struck:
		return plan.Skipped
	case strings.ContainsAny(box.mark, startedMarks):
		return plan.InProgress
	}
	return plan.Pending
}

// cutHeadingStatus takes a status off the title of a task that has no box.
func cutHeadingStatus(title string) (rest, word string) {
	if date := datePattern().FindString(title); date != "" {
		rest, word = cutHeadingStatus(strings.TrimSuffix(title, date))
		return rest + date, word
	}
	title, word = cutStatusWord(title)
	if bare := tickPattern().ReplaceAllString(title, "$1"); bare != title {
		if word == "" && takesBackTick(bare) {
			return title, ""
		}
		return bare, cmp.Or(word, "done")
	}
	// A tick within the title counts if a word says what it means: "Export ✅ Done — in May".
	if at := strings.IndexAny(title, ticks); at > 0 && word == "" {
		if s := readStatusText(sourceLine{}, title[at:], 0); s.status() == plan.Completed &&
			draft.Squash(s.written) != "" {
			return strings.TrimSpace(title[:at]) + title[at+len(s.written):], s.word
		}
	}
	return title, word
}

func cutStatusWord(title string) (rest, word string) {
	if m := headingStatusPattern().FindStringSubmatchIndex(title); m != nil {
		if found := title[max(m[2], m[4], m[6]):max(m[3], m[5], m[7])]; draft.IsStatusWord(found) &&
			!ambiguousInTitle[draft.Squash(found)] {
			return title[:m[0]] + title[m[1]:], found
		}
	}
	return title, ""
}

// takesBackTick reports whether a title has a remark such as "(in progress)" or "(partial)".
func takesBackTick(title string) bool {
	if _, word := cutStatusWord(title); word != "" {
		return draft.StatusOf(word) != plan.Completed
	}
	remark := title[strings.LastIndexByte(title, '(')+1:]
	return remark != title && !strings.ContainsAny(remark, " /") && hedges(remark)
}

// ambiguousInTitle are the status words that as often describe the work: "auth.go (new)", "Old API (removed)".
var ambiguousInTitle = draft.WordsBy(map[bool]string{
	true: `new open review draft partial active fixed deleted removed closed pinned na backlog
		merged delivered released passing failing queued incomplete`,
})

// readState takes from a task's title, fields and headings what says whether and when it may run.
func (c *checklist) readState(it *draft.Item, box *checkbox, body []sourceLine) {
	for name, value := range fieldsOf(body) {
		value = strings.Trim(value, "*_`. ")
		yes := slices.Contains([]string{"yes", "true", "required", "human"}, draft.Squash(value))
		switch {
		case name == "priority":
			it.SetPriority(value)
		case name == "optional" && yes:
			it.SetAside(plan.Optional)
		case yes && approvalNames[name]:
			it.Approval = true
		}
	}
	if box.written == "" {
		c.takeStatuses(it, box.stated)
	} else {
		for _, s := range box.stated {
			if holdBack(it, s); s.status() == plan.Completed && !it.Finished() {
				c.doubtLine(s.line, disagrees)
			}
		}
	}
	it.Marked = it.Status
	it.Obey(it.Title)
	it.Approval = it.Approval || box.label != "" && draft.NeedsPerson(box.label)
	c.obeySections(it, box)
}

// sumUp is the status of a whole that has these parts.
func sumUp(parts []plan.Status) plan.Status {
	switch open := func(s plan.Status) bool { return s != plan.Completed && s != plan.Skipped }; {
	case len(parts) == 0 || slices.ContainsFunc(parts, open):
		return plan.Pending
	case slices.Contains(parts, plan.Completed):
		return plan.Completed
	}
	return plan.Skipped
}

// sumUpHeadings gives a task with no box the status of the boxes under it: its tasks, or else its criteria.
func (c *checklist) sumUpHeadings() {
	parts := make([][]plan.Status, len(c.Items))
	for at, it := range slices.Backward(c.Items) {
		box, sum := c.boxes[at], sumUp(parts[at])
		// A task with a status in words shows that, whatever its subtasks come to.
		showsSum := len(it.Marks) == 0
		if len(parts[at]) == 0 && box.written == "" && (it.Marked == plan.Pending || len(it.Marks) > 0) {
			if ticked := markCriteria(it, box.criteria); it.Marked == plan.Pending {
				sum, showsSum = ticked, true
			}
		}
		if box.written == "" && !it.Finished() && sum != plan.Pending {
			if it.Status = sum; showsSum {
				it.Marked = sum
			}
		}
		if it.Outer != draft.NoParent && !it.Detached {
			parts[it.Outer] = append(parts[it.Outer], it.Status)
		}
	}
}

// markCriteria adds the boxes of a task's criteria to its marks, and returns what they show together.
func markCriteria(it *draft.Item, criteria []*checkbox) plan.Status {
	var statuses []plan.Status
	for _, criterion := range criteria {
		statuses = append(statuses, criterion.status(false))
	}
	sum := sumUp(statuses)
	for _, criterion := range criteria {
		for _, m := range criterion.marks {
			m.Words, m.Shows = maps.Clone(m.Words), sum
			delete(m.Words, plan.InProgress)
			delete(m.Words, plan.Blocked)
			it.Marks = append(it.Marks, m)
		}
	}
	return sum
}

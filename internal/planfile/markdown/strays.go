package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// taskLikePattern finds a box that is none: "- [xx] a", "- ( ) a", "☐ a", "TODO: a".
var taskLikePattern = text.LazyRegexp(`^(?:[-*+] *|\d+[.)] +)(?:\[[ xX]{2,}\]|\[[ xX]?[})]|[({][ xX][\])}] ` +
	`|\[[ xX] \pL[^\]]*$|［.?］|\[\d{1,3}%\] |\[(?i:blocked|wip|done|todo|cancell?ed|deferred|skipped)(?::` +
	`| [-(])[^\]]*\] |【[ xX]?】|\\\[[ xX]\\?\]|[⏳🚧])` +
	`|^(?:[-*+] +)?(?:[☐☑☒⬜🔲]|TODO:)`)

// doubtUnread warns of all that looks like a task, a status or a gate, and is no part of any step.
func (c *checklist) doubtUnread(file outline, r roles) {
	for _, line := range slices.Concat(file.strays, r.unread) {
		c.doubtLine(line, draft.NotATask)
	}
	c.doubtRows(r)
	c.doubtHeadings(file)
	for _, line := range file.loose {
		if line.code || !bulletPattern().MatchString(line.text) {
			continue
		}
		// An id of this file's kind that no task has.
		rest := strings.TrimLeft(trimBullet(line.text), "✅❌🚧⏳ ")
		if id, _, _ := c.cut(&checkbox{under: file.headings[0]}, rest); id != "" && idPrefix(id) != "" &&
			len(c.Items) > 0 {
			if _, known := c.lookUp(id, draft.NoParent); !known {
				c.doubtLine(line, draft.NotATask)
			}
		}
	}
}

// doubtRows warns of the statuses in rows that are no tasks, and are about none. Where other rows are, the table
// is surely one of tasks, whatever its words.
func (c *checklist) doubtRows(r roles) {
	for _, t := range r.tables {
		sumsUp := t.status >= 0 && r.sumsUp(t)
		for _, row := range t.rows {
			switch {
			case r.about[row.number] != 0 || r.taskRows[row.number] != nil || t.head.under.is(isBackground):
			case sumsUp && row.statusAt(t.status).status() == "":
				c.doubtLine(row.sourceLine, draft.NotATask)
			case sumsUp || t.title >= 0 || t.id >= 0:
				c.doubtStatuses(row.statuses())
			}
		}
	}
}

// doubtOpenTasks warns of one that has a sign of being done which was not taken for its status.
func (c *checklist) doubtOpenTasks() {
	for at, it := range c.Items {
		if box := c.boxes[at]; it.Status == plan.Pending && len(box.stated) == 0 {
			if seemsDone(it.Title) {
				c.Doubt(it.Line, disagrees)
			} else if body := box.body; box.written == "" && len(body) > 0 && seemsDone(trimBullet(body[0].text)) {
				c.doubtLine(body[0], disagrees)
			}
		}
	}
}

// seemsDone looks for a tick or a word for "done" that stands apart: "Export (done, in v2)".
func seemsDone(title string) bool {
	isDone := func(word string) bool {
		word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		return draft.StatusOf(word) == plan.Completed && !ambiguousInTitle[draft.Squash(word)]
	}
	for part := range strings.FieldsFuncSeq(title, func(r rune) bool { return strings.ContainsRune("()（）–—", r) }) {
		part = strings.Trim(part, " *\uFE0F")
		lead := part[:strings.IndexAny(part+",", ",:")]
		if strings.Trim(part, ticks) != part || isDone(lead) {
			return true
		}
	}
	return false
}

// doubtHeadings warns of a section that has no task where its like have, or that has a status and no task. Where
// all tasks are finished, it warns too of a list of what is to come.
func (c *checklist) doubtHeadings(file outline) {
	type kind struct {
		parent *heading
		group  string
		isKey  bool
	}
	hasTasks := map[kind]bool{}
	finished := len(c.Items) > 0 && c.AllFinished()
	isItem := func(line sourceLine) bool { return !line.code && bulletPattern().MatchString(line.text) }
	for _, h := range file.headings {
		k := kind{h.parent, h.label.group, h.label.isKey}
		hasTasks[k] = hasTasks[k] || h.hasTasks()
	}
	for _, h := range file.headings {
		for _, line := range h.intro {
			if name, value := line.field(); name == checksName && checkNames(value) != nil {
				c.doubtLine(line, "names checks, but stands under no task")
			}
		}
		if h.inTask || h.path == "" || h.hasTasks() || h.is(isBackground) {
			continue
		}
		c.doubtStatuses(h.stated)
		likeOthers := (h.label.group != "" || h.label.isKey) && hasTasks[kind{h.parent, h.label.group, h.label.isKey}]
		_, badge := cutHeadingStatus(h.text)
		if likeOthers || h.label.group == "phase" && h.parent.hasTasks() && h.parent.label.group == "" ||
			h.label.id != "" && badge != "" {
			c.doubtLine(h.sourceLine, draft.NotATask)
		} else if finished && toComePattern().MatchString(h.text) && slices.ContainsFunc(h.intro, isItem) {
			c.doubtLine(h.sourceLine, "heads a list of work to come, whose items have no boxes and are no steps")
		}
	}
}

// boxlessItems finds the plain bullets that stand where others of the file have boxes: in a list that is
// the sibling of a list of checkboxes, or in a section of work that has such a sibling.
func boxlessItems(file outline) (found []sourceLine) {
	// A list is known by what it hangs from: an item of an outer list, a label, or a heading.
	type place struct {
		under  *heading
		indent int
	}
	type list struct {
		lead    sourceLine
		bullets []sourceLine
	}
	var lists []*list
	var outer []sourceLine
	hasBoxes, boxed := map[int]bool{}, map[place]bool{}
	placeOf := func(lead sourceLine) place {
		switch {
		case lead.heads:
			return place{lead.under.parent, -2}
		case isBoldLine(lead.text):
			return place{lead.under, -1}
		}
		return place{lead.under, lead.indent}
	}
	lines := slices.Clone(file.loose)
	for _, box := range file.boxes {
		lines = append(lines, sourceLine{number: box.line, indent: box.indent, under: box.under})
	}
	slices.SortFunc(lines, func(a, b sourceLine) int { return a.number - b.number })
	var label sourceLine
	for _, line := range lines {
		isBox := line.text == "" && !line.code
		if label.under != line.under {
			label, outer = line.under.sourceLine, nil
			label.under, label.heads = line.under, true
		}
		if !isBox && (line.code || !bulletPattern().MatchString(line.text)) {
			if !line.code && line.indent == 0 {
				label, outer = line, nil
			}
			continue
		}
		outer = slices.DeleteFunc(outer, func(above sourceLine) bool { return above.indent >= line.indent })
		lead := label
		if len(outer) > 0 {
			lead = outer[len(outer)-1]
		}
		switch {
		case isBox:
			hasBoxes[lead.number], boxed[placeOf(lead)] = true, true
			continue
		case len(lists) == 0 || lists[len(lists)-1].lead.number != lead.number:
			lists = append(lists, &list{lead: lead})
		}
		lists[len(lists)-1].bullets, outer = append(lists[len(lists)-1].bullets, line), append(outer, line)
	}
	for _, l := range lists {
		inList := !l.lead.heads && bulletPattern().MatchString(l.lead.text)
		isPart := l.lead.heads && !l.lead.under.hasTasks() && l.lead.under.parent.is(holdsWork) &&
			l.lead.under.label.group == "" ||
			isBoldLine(l.lead.text) && !strings.Contains(l.lead.text, ":") && l.lead.under.is(holdsWork) &&
				!l.lead.heads
		name := strings.Trim(trimBullet(l.lead.text), "*_: ")
		if !inList && !isPart || !boxed[placeOf(l.lead)] || hasBoxes[l.lead.number] || l.lead.under.is(namesTask) ||
			notWorkPattern().MatchString(name) || l.lead.under.is(isBackground) {
			continue
		}
		for _, bullet := range l.bullets {
			if field, _ := bullet.field(); field == "" && !hasBoxes[bullet.number] {
				found = append(found, bullet)
			}
		}
	}
	return found
}

// notWorkPattern has a word that shows a list to be about the work, and not of it.
var notWorkPattern = text.LazyRegexp(`(?i)\b(?:files?|notes?|goals?|criteria|dependenc(?:y|ies)|deliverables?|risks?` +
	`|requirements?|references?|context|why|rationale|outputs?|results?|checkpoint|examples?|scope|decisions?)\b`)

func (c *checklist) doubtLine(line sourceLine, cause string) { c.Doubt(line.quoted(), cause) }

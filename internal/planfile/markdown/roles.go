package markdown

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

// roles say, by line, where a file's tasks are other than its checkboxes. They never depend on a
// mark, or ticking a box could change the steps.
type roles struct {
	// tasks are headings or numbered lines that are tasks.
	tasks map[int]bool
	// criteria are checkboxes that are no tasks.
	criteria map[int]bool
	// describes has, for a heading that only tells more of a checkbox, the line of that checkbox.
	describes map[int]int
	// rows has the rows of all the tables. Some are taskRows, and some are about the task or heading on another line.
	tables   []*table
	rows     map[int]*row
	taskRows map[int]*checkbox
	about    map[int]int
	// stated has the statuses that rows give to a task or a heading.
	stated map[int][]statusText
	// replaced has another text for a line, or none.
	replaced map[int]string
	// unread look like tasks, and are not taken for any.
	unread []sourceLine
	// hasWork is false if the tasks are only a guess from the file's layout.
	hasWork bool
	// oneTask says that the whole file is the text of one task.
	oneTask bool
}

var (
	numberedLinePattern = text.LazyRegexp(`^\d{1,4}[.)]\s+\S`)
	stepLabelPattern    = text.LazyRegexp(`(?i)^[^\pL\pN]*(?:` + stepWords + `) ?\d`)
)

// findRoles decides whether a file has tasks in headings or tables, and then which checkboxes only check them.
func findRoles(file outline) roles {
	r := roles{
		tasks: map[int]bool{}, criteria: map[int]bool{}, describes: map[int]int{}, rows: map[int]*row{},
		taskRows: map[int]*checkbox{}, about: map[int]int{}, stated: map[int][]statusText{}, replaced: map[int]string{},
	}
	boxes := surveyBoxes(file)
	known := newNames(file, boxes.labels)
	r.readTables(file, known)
	r.promote(file, boxes)
	named, numbered := r.sortHeadings(file, boxes)

	var inside, withID, outsideWithID, work, remarks int
	for _, box := range file.boxes {
		hasID := boxes.hasID[box]
		switch {
		case boxes.checks[box]:
			continue
		case box.under.is(namesTask):
			inside, withID = inside+1, withID+count(hasID || box.parent != draft.NoParent)
		default:
			outsideWithID += count(hasID)
		}
		work += count(hasID || !box.under.is(func(h *heading) bool { return testingPattern().MatchString(h.text) }))
		remarks += count(!hasID && backgroundPattern().MatchString(box.under.text))
	}
	r.takeRows(known, work+len(named) > 0, len(numbered) > 0)
	work += len(r.taskRows)
	// The steps of a quick start are the tasks only where nothing else is.
	inGuide := func(h *heading) bool { return h.is(isGuide) && !boxes.hasWorkUnder(h) }
	if work > 0 || !all(named, inGuide) ||
		slices.ContainsFunc(numbered, func(h *heading) bool { return h.label.group != "" }) {
		named = slices.DeleteFunc(named, inGuide)
	}
	r.hasWork = work+len(named) > 0
	switch {
	case len(named) > 0 && inside == withID && all(named, boxes.hasWorkUnder):
		// Every task has a checkbox and an id of its own, so these headings only group them.
	case len(named) > 0 && inside == 0 && outsideWithID > len(named):
		r.leave(named, func(*heading) bool { return true })
	case len(named) > 0:
		r.take(named)
	case work == 0 && len(numbered) > 0, work <= remarks && slices.ContainsFunc(numbered, isBareWork):
		r.take(likeliest(numbered))
	case work == 0:
		r.takeLines(file)
		r.takeSubheadings(file)
	}
	if len(r.tasks)+len(r.taskRows) == 0 {
		r.leave(numbered, isBareWork)
		r.unread = append(r.unread, boxlessItems(file)...)
	}
	for _, box := range file.boxes {
		if len(r.tasks)+len(r.taskRows) > 0 && boxes.checks[box] || box.isLegend() {
			r.criteria[box.line] = true
		}
	}
	for number, subject := range r.about {
		if row := r.rows[number]; r.tasks[subject] && row.table.status >= 0 {
			r.replaced[number] = row.withoutStatus() // that cell is a mark
		}
	}
	return r
}

func all(headings []*heading, test func(*heading) bool) bool {
	return !slices.ContainsFunc(headings, func(h *heading) bool { return !test(h) })
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (r *roles) take(headings []*heading) {
	for _, h := range headings {
		r.tasks[h.number] = true
	}
}

func (r *roles) leave(headings []*heading, looksLikeTask func(*heading) bool) {
	for _, h := range headings {
		if looksLikeTask(h) {
			r.unread = append(r.unread, h.sourceLine)
		}
	}
}

// likeliest leaves out numbered findings or options, where a section such as "Changes" has the work.
func likeliest(numbered []*heading) []*heading {
	inWork := slices.DeleteFunc(slices.Clone(numbered), func(h *heading) bool {
		return h.label.group == "" && !h.parent.is(holdsWork)
	})
	if len(inWork) > 0 {
		return inWork
	}
	return numbered
}

// takeLines finds tasks that are bold lines such as "**Step 1: Parse**", or else a numbered list under "Steps".
func (r *roles) takeLines(file outline) {
	for _, line := range file.loose {
		if !line.code && strings.HasPrefix(line.text, "**") && isBoldLine(line.text) &&
			parseHeadingLabel(line.text).isTask {
			r.tasks[line.number] = true
		}
	}
	if len(r.tasks) > 0 {
		return
	}
	for _, h := range file.headings {
		for _, line := range h.intro {
			if !line.code && line.indent < 2 && numberedLinePattern().MatchString(line.text) &&
				workPattern().MatchString(h.text) {
				r.tasks[line.number] = true
			}
		}
	}
}

// takeSubheadings is the last resort: the plain headings of a section such as "Changes".
func (r *roles) takeSubheadings(file outline) {
	found := slices.DeleteFunc(slices.Clone(file.headings[1:]), func(h *heading) bool {
		return h.parent.path == "" || !isBareWork(h) || isBackground(h)
	})
	if len(r.tasks) == 0 && len(found) > 1 {
		r.take(found)
	}
}

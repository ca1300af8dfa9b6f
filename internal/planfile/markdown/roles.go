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
	// unread look like tasks, and are not taken for any.
	unread []sourceLine
	// oneTask says that the whole file is the text of one task.
	oneTask bool
}

var (
	numberedLinePattern = text.LazyRegexp(`^\d{1,4}[.)]\s+\S`)
	stepLabelPattern    = text.LazyRegexp(`(?i)^[^\pL\pN]*(?:` + stepWords + `) ?\d`)
)

// findRoles decides whether a file has its tasks in headings, and then which checkboxes only check them.
func findRoles(file outline) roles {
	r := roles{tasks: map[int]bool{}, criteria: map[int]bool{}, describes: map[int]int{}}
	ids := newLabels(file.boxes)
	byID, byTitle := map[string][]*checkbox{}, map[string]*checkbox{}
	for _, box := range file.boxes {
		id, title, _ := ids.cut(box, box.text)
		byID[id], byTitle[draft.Squash(title)] = append(byID[id], box), box
	}
	hasID := map[*checkbox]bool{}
	for id, boxes := range byID {
		hasID[boxes[0]] = id != "" && len(boxes) == 1 && !stepLabelPattern().MatchString(boxes[0].text)
	}
	var named, numbered []*heading
	for _, h := range file.headings {
		box := byTitle[draft.Squash(h.text)]
		if same := byTitle[draft.Squash(h.label.title)]; same != nil {
			box = same
		} else if same := byID[h.label.id]; h.label.isTask && len(same) == 1 && !same[0].under.is(namesTask) {
			box = same[0]
		}
		switch {
		case h.label.id == "" || h.path == "" || h.inTask:
		case box != nil && !h.hasTasks() && !box.under.is(namesTask):
			r.describes[h.number] = box.line
		case h.label.isTask:
			named = append(named, h)
		case !backgroundPattern().MatchString(h.label.title) && !criteriaPattern().MatchString(h.label.title):
			numbered = append(numbered, h)
		}
	}

	isCheck := func(box *checkbox) bool {
		return !hasID[box] && box.level == 0 && !stepLabelPattern().MatchString(box.text) &&
			(criteriaPattern().MatchString(box.label) ||
				box.under.is(func(h *heading) bool { return criteriaPattern().MatchString(h.text) }))
	}
	var inside, withID, outsideWithID, work, remarks int
	checks := map[*checkbox]bool{}
	for _, box := range file.boxes {
		checks[box] = isCheck(box) || box.parent != draft.NoParent && checks[file.boxes[box.parent]]
		switch {
		case checks[box]:
			continue
		case box.under.is(namesTask):
			inside, withID = inside+1, withID+count(hasID[box] || box.parent != draft.NoParent)
		default:
			outsideWithID += count(hasID[box])
		}
		work += count(hasID[box] ||
			!box.under.is(func(h *heading) bool { return testingPattern().MatchString(h.text) }))
		remarks += count(!hasID[box] && backgroundPattern().MatchString(box.under.text))
	}
	isEmpty := func(h *heading) bool {
		return !slices.ContainsFunc(file.boxes[h.first:h.end], func(box *checkbox) bool { return !checks[box] })
	}
	switch {
	case len(named) > 0 && inside == withID && !slices.ContainsFunc(named, isEmpty):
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
	r.leave(numbered, func(h *heading) bool {
		return len(r.tasks) == 0 && isBareWork(h) ||
			h.label.group == "phase" && h.parent.hasTasks() && !h.hasTasks() && len(r.tasks) == 0
	})
	for _, box := range file.boxes {
		if len(r.tasks) > 0 && checks[box] {
			r.criteria[box.line] = true
		}
	}
	return r
}

func namesTask(h *heading) bool { return h.label.isTask }

// isBareWork reports whether a heading is in a section such as "Changes" that has no checkbox.
func isBareWork(h *heading) bool {
	return !h.parent.hasTasks() && workPattern().MatchString(h.parent.text)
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
		return !h.parent.is(func(outer *heading) bool {
			return workPattern().MatchString(outer.text) ||
				outer.label.group != ""
		}) &&
			h.label.group == ""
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
		return h.parent.path == "" || !isBareWork(h) || backgroundPattern().MatchString(h.text) ||
			criteriaPattern().MatchString(h.text)
	})
	if len(r.tasks) == 0 && len(found) > 1 {
		r.take(found)
	}
}

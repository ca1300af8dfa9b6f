// Package markdown reads the plans of Markdown files, with or without front matter.
package markdown

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

var (
	// parallelPattern finds [P] or (P) among the tags that lead a task, or at its end.
	parallelPattern = text.LazyRegexp(`^((?:\[[^\]]{1,24}\]\s*)*?)(?:\[P\]|\(P\)|\*\*\[P\]\*\*|` + "`\\[P\\]`" +
		`)\s*|\s+(?:\[P\]|\(P\))$`)
	// inlineDonePattern finds a done condition that shares its line with the title.
	inlineDonePattern = text.LazyRegexp(`(?i)[\s(*_](?:AC|acceptance(?: criteria)?` +
		`|done when)[*_]{0,2}:[*_]{0,2}\s+(.+)`)
)

// ErrNoPlan is the error of a file that has no tasks.
var ErrNoPlan = errors.New(`found no plan: the file is not JSON, and has no checkbox such as ` +
	`"- [ ] Write the tests", heading such as "## Task 1: Write the tests" or table of tasks outside a code block`)

// checklist turns the tasks of a Markdown file into a draft's items, one for one.
type checklist struct {
	*draft.Draft
	*labels
	ordering
	boxes []*checkbox
	// bySpelling finds ids however they are written, and byTitle the tasks whose titles are their own.
	bySpelling map[string][]int
	byTitle    map[string]int
	// byKey finds tasks by a key that starts the title and is no id, such as "AUTH-12".
	byKey map[string]int
	// groups are the headings that can be named, as "phase2".
	groups map[string]*heading
	// groupTasks are the tasks that stand for such a section.
	groupTasks map[string]int
	// longIDs has the ids and keys of several parts, such as "JOB-HW-001", and their prefixes.
	longIDs       map[string]bool
	rows          map[int]*row
	sectionStates map[*heading]*sectionState
	// written has each status that is a mark, as the file spells it.
	written []string
}

// Read reads a file that is not JSON.
func Read(source string) (draft.Format, *draft.Draft, error) {
	front, err := findFrontMatter(source)
	if err != nil {
		return "", nil, err
	}
	header, invalid := front.parse()
	switch {
	case invalid != nil && (front.has("todos") || isBacklog(front)):
		return "", nil, invalid
	case len(header.get("todos").Content) > 0:
		d, err := readCursor(source, front, header)
		return draft.FormatCursor, d, err
	}
	file, err := scanMarkdown(source, roles{})
	if err != nil {
		return "", nil, err
	}
	var d *draft.Draft
	format := draft.FormatMarkdown
	if isBacklog(front) {
		format = draft.FormatBacklog
		d, err = readOneTask(source, file, front, header)
	} else if isExport(file) {
		d, err = readMarkdownExport(file)
	} else if first, found := firstGSDTask(file); found {
		format = draft.FormatGSD
		d, err = readGSD(source, front, file, first)
	} else if r := findRoles(file); isOneTask(header, r) {
		d, err = readOneTask(source, file, front, header)
	} else {
		d, err = readTasks(source, file, r)
	}
	return format, d, err
}

// readTasks takes the first scan of a file, and scans again if its tasks are not just its checkboxes.
func readTasks(source string, file outline, r roles) (_ *draft.Draft, err error) {
	if len(r.tasks)+len(r.taskRows)+len(r.criteria)+len(r.about) > 0 {
		if file, err = scanMarkdown(source, r); err != nil {
			return nil, err
		}
	}
	file.placeTrailingText()
	file.describe(r)
	file.joinSummaries(r)
	c := checklist{Draft: &draft.Draft{Notes: file.notes}, labels: newLabels(file.boxes), boxes: file.boxes,
		rows: r.rows, sectionStates: map[*heading]*sectionState{}}
	if len(file.boxes) == 0 {
		c.doubtUnread(file, r)
		hints := slices.Concat([]string{""}, c.DescribeDoubts(), file.notes)
		return nil, draft.ErrorAt(1, "%w%s", ErrNoPlan, strings.Join(hints[:min(len(hints), 4)], "\n"))
	}
	if err := c.addItems(); err != nil {
		return nil, err
	}
	c.passDownDone()
	c.sumUpHeadings()
	c.followHabit()
	c.index(file)
	c.doubtDoneSections()
	c.doubtOpenTasks()
	c.doubtUnread(file, r)
	general := c.shareText(file)
	c.Goal = cmp.Or(file.title, statedGoal(general))
	if len(general) > 0 {
		c.Constraints = c.Fit(joinLines(general), "text for the whole plan", general[0].quoted())
	}
	for _, it := range c.Items {
		it.Details, it.DoneWhen = c.Fit(it.Details, "a task with details", it.Line),
			c.Fit(it.DoneWhen, "a task with criteria", it.Line)
		it.AddDetail("Section", it.Section)
	}
	return c.Draft, c.order(file)
}

func (c *checklist) addItems() error {
	children, headings := map[int]int{}, map[string]int{}
	for _, box := range c.boxes {
		headings[box.id] += count(box.parent == draft.NoParent)
	}
	for at, box := range c.boxes {
		it := c.read(box)
		// "Step 1" starts again under each task, and may under each phase.
		if plain := it.ID != "" && idPrefix(it.ID) == "" && !strings.ContainsAny(it.ID, ".-"); plain {
			if box.parent != draft.NoParent && c.boxes[box.parent].id != "" {
				it.ID = c.Items[box.parent].ID + "." + it.ID
			} else if section := box.sectionHeading().label.id; box.id != "" && headings[box.id] > 1 && section != "" {
				it.ID = section + "." + it.ID
			}
		}
		parent := c.parentOf(box, it.ID)
		children[parent]++
		if it.ID == "" {
			it.ID, it.MadeUpID = strconv.Itoa(children[parent]), true
			if parent != draft.NoParent {
				it.ID = draft.Shorten(c.Items[parent].ID, validate.MaxIDChars) + "." + it.ID
			}
		}
		if _, err := c.Add(it); err != nil {
			return draft.ErrorAt(box.line, "%v", err)
		}
		if parent != draft.NoParent {
			c.Adopt(parent, at)
		}
	}
	return nil
}

func (c *checklist) read(box *checkbox) *draft.Item {
	text, body := joinWrapped(box.text, box.body)
	body = slices.Concat(box.lead, body)
	// A status that is a mark is no part of the text, or writing it would reword the task.
	stated, unstated := c.ownStatusLines(body)
	box.stated = append(stated, box.stated...)
	whole := body
	if box.written == "" {
		var badge string
		if body = unstated; box.level > 0 || len(box.stated) == 0 {
			text, badge = cutHeadingStatus(text)
		}
		if badge != "" {
			box.stated = append(box.stated, readStatusText(sourceLine{number: box.line, text: box.text}, badge, 0))
		}
	}
	text, struck := unstrike(text)
	id, text, starred := c.cut(box, text)
	parallel := false
	if at := parallelPattern().FindStringSubmatchIndex(text); at != nil {
		parallel, text = true, text[:max(at[0], at[3])]+text[at[1]:]
		if id == "" {
			id, text, starred = c.cut(box, text)
		}
	}
	if !struck {
		text, struck = unstrike(text)
	}
	text, _ = unwrap(text, "**")

	it := &draft.Item{Marks: box.marks}
	it.Section = box.section.title
	if box.optional || starred {
		it.SetAside(plan.Optional)
	}
	it.ID, it.Status = id, box.status(struck)
	it.Title = strings.TrimSpace(text)
	it.Line = draft.Line{Number: box.line, Text: it.Title}
	it.Details, it.DoneWhen = splitBody(c.takeChecks(it, body))
	if match := inlineDonePattern().FindStringSubmatch(text); match != nil && it.DoneWhen == "" {
		it.DoneWhen = match[1]
		if match[0][0] == '(' {
			it.DoneWhen = strings.TrimSuffix(match[1], ")")
		}
	}
	if box.hasOddMark() && !struck {
		it.SetStatus(box.written)
	}
	if it.Detached {
		it.AddDetail("Optional", "yes")
	}
	c.readState(it, box, body)
	c.parallel = append(c.parallel, parallel || inParallelSection(box))
	c.lines = append(c.lines, append([]sourceLine{{number: box.line, text: text}}, whole...))
	return it
}

// index makes the tasks and sections ready to be named.
func (c *checklist) index(file outline) {
	c.bySpelling, c.byTitle, c.groups = map[string][]int{}, map[string]int{}, map[string]*heading{}
	titles := map[string]int{"": 1}
	for at, it := range c.Items {
		c.bySpelling[spelling(it.ID)] = append(c.bySpelling[spelling(it.ID)], at)
		title := draft.Squash(it.Title)
		if titles[title]++; titles[title] == 1 {
			c.byTitle[title] = at
		} else {
			delete(c.byTitle, title)
		}
	}
	c.indexKeys()
	c.groupTasks, c.longIDs = map[string]int{}, map[string]bool{}
	for at, box := range slices.Backward(c.boxes) {
		if box.group != "" {
			c.groupTasks[box.group] = at
		}
	}
	for _, h := range file.headings {
		if key := h.label.group + h.label.id; h.label.id != "" && h.hasTasks() && c.groups[key] == nil {
			c.groups[key] = h
		}
	}
	ids := slices.Concat(slices.Collect(maps.Keys(c.ByID)), slices.Collect(maps.Keys(c.byKey)))
	for _, h := range c.groups {
		ids = append(ids, h.label.id)
	}
	for _, id := range ids {
		if !shortIDPattern().MatchString(id) {
			c.longIDs[id], c.longIDs[idPrefix(id)] = true, strings.Count(idPrefix(id), "-") > 1
		}
	}
}

// parentOf follows nesting, and then numbers: Kiro may set 2.1 level with 2. But phase 2.1 comes after phase 2.
func (c *checklist) parentOf(box *checkbox, id string) int {
	if outer, ok := draft.ParentID(id); ok && box.group == "" {
		if all := c.ByID[outer]; len(all) > 0 {
			nearest := all[len(all)-1]
			if !c.Items[nearest].MadeUpID && (box.parent == draft.NoParent || c.Within(nearest, box.parent)) {
				return nearest
			}
		}
	}
	return box.parent
}

// inParallelSection reports whether a task stands right under a heading such as "Wave 1 (parallel)".
func inParallelSection(box *checkbox) bool {
	return box.topOfSection() && parallelHeadingPattern().MatchString(text.Clip(box.sectionHeading().text, 200))
}

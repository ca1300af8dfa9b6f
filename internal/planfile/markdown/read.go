// Package markdown reads the plans of Markdown files, with or without front matter.
package markdown

import (
	"cmp"
	"errors"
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

var ErrNoPlan = errors.New("found no plan: the file is not JSON, and has no checkbox such as \"- [ ] Write the tests\" " +
	"or heading such as \"## Task 1: Write the tests\" outside a code block")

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
	groups        map[string]*heading
	sectionStates map[*heading]*draft.Item
}

// Read reads a file that is not JSON.
func Read(source string) (draft.Format, *draft.Draft, error) {
	front, err := findFrontMatter(source)
	if err != nil {
		return "", nil, err
	}
	if front.has("todos") || isBacklog(front) {
		header, err := front.parse()
		switch todos := header.get("todos"); {
		case err != nil:
			return "", nil, err
		case len(todos.Content) > 0:
			d, err := readCursor(source, front, header)
			return draft.FormatCursor, d, err
		case isBacklog(front):
			d, err := readBacklog(source, front, header)
			return draft.FormatBacklog, d, err
		}
	}
	d, err := readMarkdown(source)
	return draft.FormatMarkdown, d, err
}

// readMarkdown scans a file once to learn its shape, and again if its tasks are not just its checkboxes.
func readMarkdown(source string) (*draft.Draft, error) {
	file, err := scanMarkdown(source, roles{})
	if err != nil {
		return nil, err
	}
	if isExport(file) && len(file.boxes) > 0 {
		d, err := readMarkdownExport(file)
		for at := 0; err == nil && at < len(d.Items); at++ {
			d.Items[at].Marks = file.boxes[at].marks
		}
		return d, err
	}
	r := findRoles(file)
	if len(r.tasks) > 0 {
		if file, err = scanMarkdown(source, r); err != nil {
			return nil, err
		}
	}
	file.strays = append(file.strays, r.unread...)
	c := checklist{Draft: &draft.Draft{Notes: file.notes}, labels: newLabels(file.boxes), boxes: file.boxes,
		sectionStates: map[*heading]*draft.Item{}}
	if len(file.boxes) == 0 {
		c.doubtTaskLikeLines(file)
		hints := slices.Concat([]string{""}, c.DescribeDoubts(), file.notes)
		return nil, draft.ErrorAt(1, "%w%s", ErrNoPlan, strings.Join(hints[:min(len(hints), 4)], "\n"))
	}
	file.placeTrailingText()
	file.describe(r)
	if err := c.addItems(); err != nil {
		return nil, err
	}
	c.sumUpHeadings()
	c.index(file)
	c.doubtTaskLikeLines(file)
	general := c.shareText(file)
	c.Goal = cmp.Or(file.title, statedGoal(general))
	if len(general) > 0 {
		c.Constraints = c.Fit(joinLines(general), "text for the whole plan", general[0].quoted())
	}
	for at, it := range c.Items {
		line := draft.Line{Number: c.boxes[at].line, Text: it.Title}
		it.Details, it.DoneWhen = c.Fit(it.Details, "a task with details", line),
			c.Fit(it.DoneWhen, "a task with criteria", line)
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
		if plain := it.ID != "" && idPrefix(it.ID) == "" && !strings.Contains(it.ID, "."); plain {
			if box.parent != draft.NoParent && c.boxes[box.parent].id != "" {
				it.ID = c.Items[box.parent].ID + "." + it.ID
			} else if box.id != "" && headings[box.id] > 1 && box.under.parent.label.id != "" {
				it.ID = box.under.parent.label.id + "." + it.ID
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
	var statusWord string
	if box.written == "" {
		text, statusWord = cutHeadingStatus(text)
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

	it := &draft.Item{Outer: draft.NoParent, Marks: box.marks}
	it.Section = box.section.title
	if box.optional || starred {
		it.SetAside(plan.Optional)
	}
	it.ID, it.Status = id, box.status(struck)
	it.Title = strings.TrimSpace(text)
	it.Details, it.DoneWhen = splitBody(body)
	if match := inlineDonePattern().FindStringSubmatch(text); match != nil && it.DoneWhen == "" {
		it.DoneWhen = match[1]
		if match[0][0] == '(' {
			it.DoneWhen = strings.TrimSuffix(match[1], ")")
		}
	}
	if box.hasOddMark() {
		statusWord = box.written
	}
	if statusWord != "" && !struck {
		it.SetStatus(statusWord)
	}
	if it.Detached {
		it.AddDetail("Optional", "yes")
	}
	c.readState(it, box, body)
	c.parallel = append(c.parallel, parallel || inParallelSection(box))
	c.lines = append(c.lines, append([]sourceLine{{number: box.line, text: text}}, body...))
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
	for _, h := range file.headings {
		if key := h.label.group + h.label.id; h.label.id != "" && h.hasTasks() && c.groups[key] == nil {
			c.groups[key] = h
		}
	}
}

// parentOf follows nesting, and then numbers: Kiro may set 2.1 level with 2.
func (c *checklist) parentOf(box *checkbox, id string) int {
	if outer, ok := draft.ParentID(id); ok {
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
	h := box.under
	if box.level > 0 {
		h = h.parent
	}
	return box.parent == draft.NoParent && parallelHeadingPattern().MatchString(text.Clip(h.text, 200))
}

package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/validate"
)

// maxSharedBytes is how much of a section's opening text is repeated in each of its steps. More is a constraint.
const maxSharedBytes = 1000

var goalPattern = text.LazyRegexp(`(?i)^(?:goal|objective|title|name)$`)

// placeTrailingText hands the lines after each checkbox to the task that they are about.
func (o *outline) placeTrailingText() {
	several, lastChild := 0, map[int]int{}
	for at, box := range o.boxes {
		several, lastChild[box.parent] = several+count(len(box.trailing) > 0), at
	}
	for at, box := range o.boxes {
		lines := box.trailing
		switch {
		case box.parent != draft.NoParent && o.boxes[box.parent].level > 0 && lastChild[box.parent] == at:
			// What closes a task, such as its criteria, stands below its last checkbox.
			if from := slices.IndexFunc(lines, sourceLine.isTaskField); from >= 0 {
				outer := o.boxes[box.parent]
				outer.body, lines = append(outer.body, lines[from:]...), lines[:from]
			}
		case at > 0 && lastChild[draft.NoParent] == at && several == 1 &&
			!slices.ContainsFunc(lines, func(line sourceLine) bool { return line.code || line.isTaskField() }):
			// Where no other task has text below it, a closing remark is for them all.
			o.closing, lines = append(lines, o.closing...), nil
		}
		box.body = slices.Concat(box.body, lines)
	}
}

func (line sourceLine) isTaskField() bool {
	name, _ := line.field()
	label, _, _ := strings.Cut(trimBullet(line.text), ":")
	return doneWhenNames[name] || statusNames[name] || name == checksName ||
		name != "" && dependencyColumnPattern().MatchString(strings.Trim(label, "*_ "))
}

// describe moves the text of each heading that tells more of a checkbox to that checkbox.
func (o *outline) describe(r roles) {
	byLine := map[int]*checkbox{}
	for _, box := range o.boxes {
		byLine[box.line] = box
	}
	described := map[*heading]*checkbox{}
	for _, h := range o.headings {
		box, line := byLine[r.describes[h.number]], h.sourceLine
		if line.describes = box != nil; box == nil && !h.hasTasks() {
			box, line = described[h.parent], fieldHeading(line)
		}
		if box != nil {
			described[h], h.inTask, line.heads = box, !h.hasTasks(), true
			box.body, h.intro = append(append(box.body, line), h.intro...), nil
		}
	}
}

// shareText gives a section's opening text to its steps, and returns the text that is for the whole plan.
func (c *checklist) shareText(file outline) (general []sourceLine) {
	for _, h := range file.headings {
		intro := joinLines(h.intro)
		local := h.hasTasks() && h.end-h.first < len(c.Items)
		switch {
		case h.inTask:
		case local && len(intro) <= maxSharedBytes:
			for _, at := range c.members(h) {
				c.Items[at].Details = draft.Paragraphs(c.Items[at].Details, intro)
			}
		case h.level == 0 || h.path == "" && h.text == file.title:
			general = append(general, h.intro...)
		case intro != "" || !h.hasTasks():
			general = append(append(general, markedHeading(h)), h.intro...)
		}
	}
	return append(general, file.closing...)
}

func markedHeading(h *heading) sourceLine {
	return sourceLine{number: h.number, text: strings.Repeat("#", h.level) + " " + h.text, heads: true}
}

// members returns the tasks under a heading that are not part of another task there.
func (c *checklist) members(h *heading) (members []int) {
	for at := h.first; at < h.end; at++ {
		if c.Items[at].Outer < h.first {
			members = append(members, at)
		}
	}
	return members
}

// statedGoal finds a line such as "**Goal:** Ship it" in the text for the whole plan.
func statedGoal(lines []sourceLine) string {
	for _, line := range lines {
		if name, rest := line.field(); rest != "" && line.indent == 0 && goalPattern().MatchString(name) {
			return draft.Shorten(strings.Trim(rest, `"'`), validate.MaxTitleChars)
		}
	}
	return ""
}

// noteLines tells of lines that were left out or moved on purpose, as in "lines 3-5, 9".
func noteLines(what string, numbers []int) []string {
	const maxRuns = 30
	var runs []string
	for at := 0; at < len(numbers); at++ {
		first := numbers[at]
		for at+1 < len(numbers) && numbers[at+1] <= numbers[at]+1 {
			at++
		}
		if len(runs) == maxRuns {
			runs = append(runs, fmt.Sprintf("and more up to %d", numbers[len(numbers)-1]))
			break
		}
		runs = append(runs, strings.TrimSuffix(fmt.Sprintf("%d-%d", first, numbers[at]), fmt.Sprint("-", first)))
	}
	if len(numbers) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: %s %s.", what, strings.TrimLeft(text.Count(len(numbers), "line"),
		"0123456789, "), strings.Join(runs, ", "))}
}

package planfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/validate"
)

// The scanner works by lines and is more forgiving than CommonMark, for which
// a checkbox that is indented too far, or follows an HTML tag, is not one.

// checkbox is a Markdown task and the lines that belong to it.
type checkbox struct {
	line int
	mark string
	// written is the box with its brackets, and marks is its place in the file.
	written  string
	marks    []mark
	optional bool
	text     string
	// indent is the column of its bullet. A checkbox that is a heading has a level instead.
	indent, level int
	// parent is the checkbox that it is nested in.
	parent  int
	section section
	body    []sourceLine
}

// section is the stretch of a file under one heading.
type section struct {
	number int
	title  string
}

type sourceLine struct {
	number int
	indent int
	text   string
	code   bool
}

// outline is what a Markdown file has to say about a plan.
type outline struct {
	title string
	boxes []*checkbox
	// prose is every line that is no heading, no code and no part of a checkbox.
	prose []string
	notes []string
}

type scanner struct {
	outline
	// raw is the line being read, which has this number and starts at this offset.
	raw            string
	number, offset int
	tick           markWords
	open           []int // the checkboxes that the next line may belong to, outermost first
	headings       [6]string
	section        section
	// fence is the marker that opened the code block we are in.
	fence                  string
	fenceLine, fenceIndent int
	fenceOwner             *checkbox
	// commentLine is where the HTML comment that we are in began, or 0.
	commentLine            int
	inList                 bool
	afterBlank, afterProse bool
	// sawMargin is false while the whole file is indented, as pasted text may be.
	sawMargin bool
	// hidden has the lines of checkboxes that were left out where that may surprise.
	hidden, fenced []int
}

func scanMarkdown(text string) (outline, error) {
	s := scanner{afterBlank: true}
	_, header := skipFrontMatter(uncolour(text))
	s.tick = usualTick(text)
	for raw := range strings.Lines(text) {
		s.offset, s.raw = s.offset+len(s.raw), raw
		if s.number++; s.number <= header {
			continue
		}
		if err := s.scan(uncolour(raw)); err != nil {
			return outline{}, err
		}
	}
	if s.fence != "" && len(s.fenced) > 0 {
		return outline{}, errorAt(s.fenceLine, "this code block is never closed, which hides the checkbox on line %d; close it with %s", s.fenced[0], s.fence)
	}
	if s.commentLine > 0 && len(s.hidden) > 0 && slices.Max(s.hidden) > s.commentLine {
		return outline{}, errorAt(s.commentLine, "this comment is never closed, which hides checkboxes; close it with -->")
	}
	if len(s.hidden) > 0 {
		s.notes = append(s.notes, fmt.Sprintf(
			"Checkboxes in comments, tables or indented code blocks were left out: %d, the first on line %d.", len(s.hidden), s.hidden[0]))
	}
	return s.outline, nil
}

// skipFrontMatter returns what follows a YAML header, and how many lines that header has.
func skipFrontMatter(text string) (string, int) {
	count, size, opened := 0, 0, false
	for raw := range strings.Lines(text) {
		count, size = count+1, size+len(raw)
		line := strings.TrimSpace(raw)
		if _, isBox := parseCheckbox(line); isBox || strings.HasPrefix(line, "# ") || !opened && line != "---" && line != "" {
			break
		}
		if opened && line == "---" {
			return text[size:], count
		}
		opened = opened || line == "---"
	}
	return text, 0
}

func (s *scanner) scan(raw string) error {
	line := measure(raw)
	line.number = s.number
	if s.inCode(line) {
		return nil
	}
	if line.text == "" {
		s.afterBlank, s.afterProse = true, false
		return nil
	}
	if strings.HasPrefix(raw, conflictMarker) {
		return errorAt(s.number, "the file has an unresolved merge conflict")
	}
	afterBlank, afterProse := s.afterBlank, s.afterProse
	s.afterBlank, s.afterProse = false, false
	box, isBox := parseCheckbox(line.text)

	indentedCode := s.commentLine == 0 && line.indent >= 4 && afterBlank && !s.inList && s.innermost() == nil && s.sawMargin
	s.sawMargin = s.sawMargin || line.indent < 4
	if s.commentLine > 0 || indentedCode || strings.HasPrefix(line.text, "<!--") {
		s.commentLine = cmp.Or(s.commentLine, s.number)
		if indentedCode || strings.Contains(line.text, "-->") {
			s.commentLine, s.afterBlank = 0, afterBlank
		}
		if _, commented := parseCheckbox(strings.TrimSpace(strings.TrimPrefix(line.text, "<!--"))); commented {
			s.hidden = append(s.hidden, s.number)
		}
		return nil
	}

	if marks := headingPattern().FindStringSubmatch(line.text); marks != nil && (line.indent < 2 || !s.inList) {
		return s.heading(len(marks[1]), strings.TrimSpace(strings.TrimSuffix(line.text[len(marks[0]):], " "+marks[1])))
	}
	if isRule(line.text) {
		if afterProse && (line.text[0] == '=' || line.text[0] == '-') {
			return s.heading(1+strings.IndexByte("=-", line.text[0]), s.prose[len(s.prose)-1])
		}
		s.closeList(line.indent)
		return nil
	}
	if isBox {
		s.closeList(line.indent - 1)
		s.inList, box.indent = true, line.indent
		return s.addBox(box)
	}
	if line.text[0] == '|' && cellBoxPattern().MatchString(line.text) {
		s.hidden = append(s.hidden, s.number)
	}
	s.other(line, afterBlank)
	return nil
}

// other places a line that is no checkbox and no heading.
func (s *scanner) other(line sourceLine, afterBlank bool) {
	bullet := bulletPattern().FindString(line.text)
	fence := fencePattern().FindStringSubmatch(line.text[len(bullet):])
	bold := isBoldLine(line.text)
	if afterBlank || bullet != "" || fence != nil || bold || line.text[0] == '<' {
		s.closeList(line.indent)
		s.inList = bullet != "" || s.inList && line.indent > 0
	}
	owner := s.innermost()
	if fence != nil {
		s.fence, s.fenceLine, s.fenceIndent = fence[1]+fence[2], s.number, line.indent+len(bullet)
		s.fenceOwner, s.fenced, line.code = owner, nil, true
	}
	switch {
	case owner != nil:
		owner.body = append(owner.body, line)
	case bold:
		// Often a heading in all but name, so it too ends a run of [P] tasks.
		s.section.number++
	case fence == nil:
		s.prose, s.afterProse = append(s.prose, line.text), !s.inList
	}
}

// inCode consumes a line of a fenced code block.
func (s *scanner) inCode(line sourceLine) bool {
	if s.fence == "" {
		return false
	}
	_, isBox := parseCheckbox(line.text)
	owner := s.fenceOwner
	if isBox && owner != nil && owner.level == 0 && line.indent <= owner.indent {
		s.fence = "" // a code block ends with the item that holds it
		return false
	}
	if isBox {
		s.fenced = append(s.fenced, s.number)
	}
	if line.indent < s.fenceIndent+4 && strings.HasPrefix(line.text, s.fence) && strings.Trim(line.text, s.fence[:1]) == "" {
		s.fence, s.afterBlank = "", true
	}
	if owner != nil && line.text != "" {
		line.code = true
		owner.body = append(owner.body, line)
	}
	return true
}

func (s *scanner) heading(level int, title string) error {
	s.inList, s.afterBlank = false, true
	for last := s.innermost(); last != nil && (last.level == 0 || last.level >= level); last = s.innermost() {
		s.open = s.open[:len(s.open)-1]
	}
	if box, ok := parseCheckbox(title); ok {
		box.level = level
		return s.addBox(box)
	}
	if owner := s.innermost(); owner != nil {
		owner.body = append(owner.body, sourceLine{text: title + ":"})
		return nil
	}
	if s.title == "" && (level == 1 || len(s.boxes) == 0) || level == 1 && s.headings[0] == "" && len(s.boxes) == 0 {
		s.title = title
	}
	s.headings[level-1] = title
	clear(s.headings[level:])
	var path []string
	for _, heading := range s.headings {
		if heading != "" && heading != s.title {
			path = append(path, heading)
		}
	}
	s.section = section{s.section.number + 1, shorten(strings.Join(path, " › "), validate.MaxTitleChars)}
	return nil
}

func (s *scanner) addBox(box *checkbox) error {
	if len(s.boxes) == validate.MaxSteps {
		return errorAt(s.number, "%v", errTooManyItems)
	}
	box.line, box.section, box.parent = s.number, s.section, noParent
	if at := strings.Index(s.raw, box.written); at >= 0 {
		box.marks = []mark{{start: s.offset + at, end: s.offset + at + len(box.written), words: s.tick}}
	}
	if len(s.open) > 0 {
		box.parent = s.open[len(s.open)-1]
	}
	s.open = append(s.open, len(s.boxes))
	s.boxes = append(s.boxes, box)
	return nil
}

func (s *scanner) innermost() *checkbox {
	if len(s.open) == 0 {
		return nil
	}
	return s.boxes[s.open[len(s.open)-1]]
}

// closeList ends the list items that a line at this indent is not inside.
func (s *scanner) closeList(indent int) {
	for last := s.innermost(); last != nil && last.level == 0 && last.indent >= indent; last = s.innermost() {
		s.open = s.open[:len(s.open)-1]
	}
}

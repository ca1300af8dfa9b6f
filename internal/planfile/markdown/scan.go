package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/validate"
)

// The scanner works by lines and is more forgiving than CommonMark, for which
// a checkbox that is indented too far, or follows an HTML tag, is not one.

// boldLevel is the level of a bold line that stands for a heading.
const boldLevel = 7

type scanner struct {
	outline
	roles roles
	// raw is the line being read, which has this number and starts at this offset.
	raw            string
	number, offset int
	tick           draft.MarkWords
	open           []int // the checkboxes that the next line may belong to, outermost first
	// last is the checkbox that loose text would follow, and label the line that would lead a list.
	last    *checkbox
	label   string
	under   *heading
	section section
	fence   *fence
	// commentLine is where the HTML comment that we are in began, or 0.
	commentLine            int
	inList                 bool
	afterBlank, afterProse bool
	// sawMargin is false while the whole file is indented, as pasted text may be.
	sawMargin bool
	// comments has the lines of HTML comments, commentedOut those with a checkbox, and checks the boxes that are
	// only text.
	comments, commentedOut, checks []int
}

func scanMarkdown(text string, r roles) (outline, error) {
	front, err := findFrontMatter(text)
	if err != nil {
		return outline{}, err
	}
	s := scanner{roles: r, afterBlank: true, tick: usualTick(text), under: &heading{intro: front.text()}}
	s.headings, s.frontTitle = []*heading{s.under}, front.has("title")
	if r.oneTask {
		s.boxes, s.open = []*checkbox{{level: -1, parent: draft.NoParent, under: s.under}}, []int{0}
	}
	for raw := range strings.Lines(text) {
		s.offset, s.raw = s.offset+len(s.raw), raw
		if s.number++; s.number <= len(front.lines) {
			continue
		}
		if err := s.scan(uncolour(raw)); err != nil {
			return outline{}, err
		}
	}
	if err := s.fence.unclosed(); err != nil {
		return outline{}, err
	}
	if s.commentLine > 0 && len(s.commentedOut) > 0 && slices.Max(s.commentedOut) > s.commentLine {
		return outline{}, draft.ErrorAt(s.commentLine,
			"this comment is never closed, which hides checkboxes; close it with -->")
	}
	s.closeHeadings(0)
	s.nameSections()
	s.findSectionStatuses()
	what := "HTML comments were left out"
	if len(s.commentedOut) > 0 {
		what = fmt.Sprintf("HTML comments, with checkboxes from line %d on, were left out", s.commentedOut[0])
	}
	s.notes = append(noteLines(what, s.comments),
		noteLines("Checkboxes that check or explain the plan are constraints, and no steps", s.checks)...)
	return s.outline, nil
}

func (s *scanner) scan(raw string) error {
	line := measure(raw)
	line.number, line.under = s.number, s.under
	if at := strings.Index(s.raw, line.text); at >= 0 {
		line.offset = s.offset + at
	}
	if s.inCode(line, raw) {
		return nil
	}
	if line.text == "" {
		s.afterBlank, s.afterProse = true, false
		return nil
	}
	if strings.HasPrefix(raw, draft.ConflictMarker) {
		return draft.ErrorAt(s.number, "the file has an unresolved merge conflict")
	}
	afterBlank, afterProse := s.afterBlank, s.afterProse
	s.afterBlank, s.afterProse = false, false
	if s.inComment(line, afterBlank) {
		return nil
	}
	if row := s.roles.taskRows[s.number]; row != nil {
		err := s.listItem(row, line)
		s.closeList(line.indent)
		return err
	}
	if replacement, replaced := s.roles.replaced[s.number]; replaced && replacement == "" {
		return nil
	} else if replaced {
		line.text, line.offset = replacement, 0
	}
	box, isBox := parseCheckbox(line.text)
	indentedCode := line.indent >= 4 && afterBlank && !s.inList && s.innermost() == nil && s.sawMargin
	s.sawMargin = s.sawMargin || line.indent < 4
	if !isBox && taskLikePattern().MatchString(line.text) || indentedCode && isBox || line.text[0] == '|' &&
		cellBoxPattern().MatchString(line.text) && s.roles.about[s.number] == 0 {
		s.strays = append(s.strays, line)
	}
	marks := headingPattern().FindStringSubmatch(line.text)
	switch {
	case indentedCode:
		line.code, line.verbatim, line.indent, s.afterBlank = true, strings.TrimRight(raw, " \t\n"), 0, true
		*s.home() = append(*s.home(), line)
	case marks != nil && (line.indent < 2 || !s.inList):
		line.text = strings.TrimSpace(strings.TrimSuffix(line.text[len(marks[0]):], " "+marks[1]))
		return s.heading(len(marks[1]), line)
	case isRule(line.text) && afterProse && (line.text[0] == '=' || line.text[0] == '-'):
		return s.heading(1+strings.IndexByte("=-", line.text[0]), s.takeBack())
	case isRule(line.text):
		s.closeList(line.indent)
		s.last, s.label = nil, ""
	case isBox && s.roles.criteria[s.number]:
		s.criterion(box, line, afterBlank)
	case isBox:
		return s.listItem(box, line)
	case s.roles.tasks[s.number] && isBoldLine(line.text):
		return s.heading(boldLevel, line)
	case s.roles.tasks[s.number] && numberedLinePattern().MatchString(line.text):
		return s.listItem(&checkbox{text: line.text}, line)
	default:
		s.other(line, afterBlank)
	}
	return nil
}

// inComment consumes a line of an HTML comment.
func (s *scanner) inComment(line sourceLine, afterBlank bool) bool {
	if s.commentLine == 0 && !strings.HasPrefix(line.text, "<!--") {
		return false
	}
	s.commentLine, s.comments = cmp.Or(s.commentLine, s.number), append(s.comments, s.number)
	if _, after, closed := strings.Cut(line.text, "-->"); closed {
		s.commentLine, s.afterBlank = 0, afterBlank
		if _, isBox := parseCheckbox(strings.TrimSpace(after)); isBox {
			s.strays = append(s.strays, line)
		}
	}
	if _, isBox := parseCheckbox(strings.TrimSpace(strings.TrimPrefix(line.text, "<!--"))); isBox {
		s.commentedOut = append(s.commentedOut, s.number)
	}
	return true
}

// other places a line that is no task and no heading.
func (s *scanner) other(line sourceLine, afterBlank bool) {
	bullet := bulletPattern().FindString(line.text)
	opener := fencePattern().FindStringSubmatch(line.text[len(bullet):])
	bold, above := isBoldLine(line.text), s.listOwner()
	if n := len(s.strays); above == nil && n > 0 && s.strays[n-1].number == s.number-1 {
		above = s.last // the list goes on past an item with no box
	}
	if afterBlank || bullet != "" || opener != nil || bold || line.text[0] == '<' {
		s.closeList(line.indent)
		s.inList = bullet != "" || s.inList && line.indent > 0
	}
	owner, home := s.listOwner(), s.home()
	line.loose, line.inTask = owner == nil, s.innermost() != nil
	if opener != nil {
		line.code, line.verbatim = true, line.text
		info := strings.TrimLeft(line.text[len(bullet):], "`~ ")
		s.fence = &fence{marker: opener[1] + opener[2], line: s.number, indent: line.indent + len(bullet),
			owner: owner, home: home,
			quotesMarkdown: info == "markdown" || info == "md"}
	}
	if n := len(*home); n > 0 && (*home)[n-1].number == s.number-1 && !afterBlank && isTableRule(line.text) {
		if (*home)[n-1].tableHead = true; owner == nil && len(s.loose) > 0 {
			s.loose[len(s.loose)-1].tableHead = true
		}
	}
	if *home = append(*home, line); owner != nil {
		return
	}
	s.loose, s.label = append(s.loose, line), ""
	name, _ := line.field()
	switch {
	case opener != nil:
		s.fence.block = &codeBlock{lines: []sourceLine{line}, under: s.under, inTask: line.inTask}
		s.blocks = append(s.blocks, s.fence.block)
	case bold:
		s.section.number++ // often a heading in all but name, so it too ends a run of [P] tasks
	case bullet != "" && above != nil && above.indent == line.indent && !afterBlank && name == "" &&
		!s.roles.criteria[s.number]:
		s.strays = append(s.strays, line) // an item of the list with no box
	}
	if opener == nil && isLabel(line.text) {
		s.label = line.text
	}
	if opener == nil && !bold && (!line.inTask || s.roles.tasks[s.number]) {
		s.prose, s.afterProse = append(s.prose, line.text), !s.inList
	}
}

func isLabel(text string) bool {
	return isBoldLine(text) || strings.HasSuffix(strings.TrimRight(text, "*_"), ":")
}

// home is where the next line of text belongs.
func (s *scanner) home() *[]sourceLine {
	switch owner := s.innermost(); {
	case s.listOwner() == nil && s.last != nil:
		return &s.last.trailing
	case owner != nil:
		return &owner.body
	}
	return &s.under.intro
}

// takeBack removes the last line of text, which has turned out to be a heading.
func (s *scanner) takeBack() sourceLine {
	home, line := s.home(), s.loose[len(s.loose)-1]
	*home, s.loose = (*home)[:len(*home)-1], s.loose[:len(s.loose)-1]
	return line
}

// criterion places a checkbox that is no task. Under a task it loses its box, so that a tick rewords nothing.
func (s *scanner) criterion(box *checkbox, line sourceLine, afterBlank bool) {
	s.closeList(line.indent)
	if owner := s.innermost(); owner != nil {
		s.locate(box)
		owner.criteria, line.text = append(owner.criteria, box), "- "+box.text
	} else {
		s.checks = append(s.checks, s.number)
	}
	s.other(line, afterBlank)
}

func (s *scanner) heading(level int, line sourceLine) error {
	s.inList, s.afterBlank = false, true
	for last := s.innermost(); last != nil && (last.level == 0 || last.level >= level); last = s.innermost() {
		s.open = s.open[:len(s.open)-1]
	}
	s.closeHeadings(level)
	line.indent, line.loose, line.offset = 0, true, 0
	h := &heading{sourceLine: line, level: level, parent: s.under, label: parseHeadingLabel(line.text),
		first: len(s.boxes)}
	h.stated = s.roles.stated[line.number]
	s.headings, s.under, s.last, s.label = append(s.headings, h), h, nil, ""
	box, isBox := parseCheckbox(line.text)
	if !isBox && s.roles.tasks[line.number] {
		box, isBox = &checkbox{id: h.label.id, text: cmp.Or(h.label.title, line.text)}, true
		if h.label.group != "" {
			box.group = h.label.group + h.label.id
		}
	}
	owner := s.innermost()
	switch h.inTask = isBox || owner != nil; {
	case isBox && !s.roles.oneTask:
		box.level = level
		return s.addBox(box)
	case owner != nil:
		owner.body = append(owner.body, fieldHeading(line))
	default:
		s.section.number++
	}
	return nil
}

// fieldHeading turns a heading inside a task into the name of a field.
func fieldHeading(line sourceLine) sourceLine {
	line.text, line.heads = strings.TrimSuffix(line.text, ":")+":", true
	return line
}

func (s *scanner) closeHeadings(level int) {
	for ; s.under != nil && s.under.level >= level; s.under = s.under.parent {
		s.under.end = len(s.boxes)
	}
}

func (s *scanner) listItem(box *checkbox, line sourceLine) error {
	s.closeList(line.indent - 1)
	s.inList, box.indent = true, line.indent
	if s.listOwner() == nil {
		box.label = s.label
		if last := s.last; last != nil && len(last.trailing) > 0 &&
			last.trailing[len(last.trailing)-1].text == s.label && s.label != "" {
			cut := len(last.trailing) - 1
			box.lead, last.trailing = last.trailing[cut:], last.trailing[:cut:cut]
		}
		s.last = box
	}
	return s.addBox(box)
}

func (s *scanner) addBox(box *checkbox) error {
	if len(s.boxes) == validate.MaxSteps {
		return draft.ErrorAt(s.number, "%v", draft.ErrTooManyItems)
	}
	box.line, box.section, box.under, box.parent = s.number, s.section, s.under, draft.NoParent
	box.stated = append(box.stated, s.roles.stated[s.number]...)
	s.locate(box)
	if len(s.open) > 0 {
		box.parent = s.open[len(s.open)-1]
	}
	s.open = append(s.open, len(s.boxes))
	s.boxes = append(s.boxes, box)
	return nil
}

func (s *scanner) locate(box *checkbox) {
	if at := strings.Index(s.raw, box.written); at >= 0 && box.written != "" {
		box.marks = []draft.Mark{{Start: s.offset + at, End: s.offset + at + len(box.written), Words: s.tick}}
	}
}

func (s *scanner) innermost() *checkbox {
	if len(s.open) == 0 {
		return nil
	}
	return s.boxes[s.open[len(s.open)-1]]
}

// listOwner is the innermost open checkbox, if that is an item of a list.
func (s *scanner) listOwner() *checkbox {
	if owner := s.innermost(); owner != nil && owner.level == 0 {
		return owner
	}
	return nil
}

// closeList ends the list items that a line at this indent is not inside.
func (s *scanner) closeList(indent int) {
	for last := s.listOwner(); last != nil && last.indent >= indent; last = s.listOwner() {
		s.open = s.open[:len(s.open)-1]
	}
}

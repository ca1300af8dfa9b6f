package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// heading is a stretch of a file with all that lies under it. The whole file is one of level 0.
// If it is inTask, its text has a place already.
type heading struct {
	sourceLine
	level  int
	parent *heading
	label  headingLabel
	// The checkboxes from first up to end are under it.
	first, end int
	// intro is the text under it that belongs to no task and no lower heading.
	intro []sourceLine
	// path names it and the headings above it, but for the title.
	path string
	// stated has the status under it, and those that rows of tables give it.
	stated []statusText
}

func (h *heading) hasTasks() bool { return h.end > h.first }

// is reports whether the heading or one above it, other than the file's title, passes the test.
func (h *heading) is(test func(*heading) bool) bool {
	for ; h != nil && h.path != ""; h = h.parent {
		if test(h) {
			return true
		}
	}
	return false
}

// headingLabel is the start of a heading such as "Task 2: Parse", "Phase 1 - Setup" or "3. Screen".
type headingLabel struct {
	id, title string
	// group is the kind of section that it names, such as "phase", and isTask says that it names a task.
	group  string
	isTask bool
	// isKey says that the id is one such as "JOB-HW-001", which may name a task or anything else.
	isKey bool
	// punctuated says that a mark such as a colon sets it off from the title.
	punctuated bool
}

var (
	headingLabelPattern = text.LazyRegexp(`^([^\pL\pN]*)(?:(?i:(` + groupWords + `)|(` + taskWords + `))` + space +
		`*#?)?` +
		`((?:T|t|TASK|Task|task|US|WP)[-_]?)?(\d{1,6}(?:\.\d{1,4})*[A-Za-z]?)(\]|\*\*)?(?:([.:)]|` + space +
		`+[-–—:])(?:\*\*)?` +
		`(?:` + space + `+|$)|([：、])|` + space + `+|$)`)
	keyLabelPattern = text.LazyRegexp(`^([^\pL\pN]*)(?i:(` + taskWords + `)` + space + `+)?(` + key + `)(\]|\*\*)?` +
		`(?:([.:)：]|` + space + `+[-–—:·])(?:\*\*)?` + space + `*|` + space + `+|$)`)
	phaseWordPattern = text.LazyRegexp(`(?i)^(?:` + phaseWords + `)$`)
)

func parseHeadingLabel(title string) headingLabel {
	m := headingLabelPattern().FindStringSubmatch(title)
	if m == nil {
		return parseKeyLabel(title)
	}
	lead, group, word, prefix, number, closer, stop := m[1], m[2], m[3], m[4], m[5], m[6], m[7]+m[8]
	if group+word+prefix == "" && (stop == "" && !strings.Contains(number, ".") || len(number) == 4 && stop != ".") {
		return headingLabel{} // "3 ways to go", or a year
	}
	rest := title[len(m[0]):]
	if closer != "" || strings.Contains(m[0][len(lead):], "**") {
		lead = strings.TrimRight(lead, "[*")
	}
	label := headingLabel{id: prefix + number, title: lead + cmp.Or(rest, title[len(m[1]):]), group: groupKind(group)}
	if prefix == "US" {
		label.id, label.group = number, groupKind("user story")
	}
	label.isTask, label.punctuated = label.group == "" && word+prefix != "", closer+stop != "" || rest == ""
	return label
}

func parseKeyLabel(title string) headingLabel {
	m := keyLabelPattern().FindStringSubmatch(title)
	if m == nil {
		return headingLabel{}
	}
	lead, word, id, closer, stop := m[1], m[2], m[3], m[4], m[5]
	if word+closer+stop == "" && !strings.ContainsAny(id, "-.") || notTaskKeyPattern().MatchString(id) {
		return headingLabel{} // "S3 buckets"
	}
	if closer != "" || strings.Contains(m[0][len(lead):], "**") {
		lead = strings.TrimRight(lead, "[*")
	}
	return headingLabel{id: id, title: lead + cmp.Or(title[len(m[0]):], id), isTask: word != "", isKey: true}
}

// groupKind gives one name to the forms of a word such as "Phases".
func groupKind(word string) string {
	if phaseWordPattern().MatchString(word) {
		return "phase"
	}
	return strings.TrimSuffix(strings.Replace(strings.ToLower(word), "stories", "story", 1), "s")
}

// titleHeading returns the heading that names the whole plan, and not just its first section.
func (o *outline) titleHeading() *heading {
	var top []*heading
	for _, h := range o.headings[1:] {
		if len(top) > 0 && h.level < top[0].level && h.first == 0 {
			top = nil
		}
		if len(top) == 0 || h.level <= top[0].level {
			top = append(top, h)
		}
	}
	if len(top) == 0 || top[0].first > 0 || top[0].inTask {
		return nil
	}
	first, alone := top[0], len(top) == 1
	hasOwnTasks := first.hasTasks() && o.boxes[0].under == first
	switch {
	case o.frontTitle && (first.level > 1 || backgroundPattern().MatchString(first.text)):
		return nil
	case first.level == 1 && alone:
	case first.label.id != "" && (!first.label.isKey || !alone):
		return nil
	case first.level == 1 && (!hasOwnTasks || !slices.ContainsFunc(top[1:], (*heading).hasTasks)):
	case first.level == 1, workPattern().MatchString(first.text), backgroundPattern().MatchString(first.text):
		return nil
	case !alone && first.hasTasks():
		return nil
	}
	return first
}

// nameSections finds the title, and gives each checkbox the path of its headings.
func (o *outline) nameSections() {
	title := o.titleHeading()
	if title != nil {
		o.title = title.text
	}
	for _, h := range o.headings[1:] {
		h.path = h.parent.path
		if h == title || h.inTask {
			continue
		}
		if h.path != "" && h.text != "" {
			h.path += plan.SectionSeparator
		}
		h.path = draft.Shorten(h.path+h.text, validate.MaxTitleChars)
	}
	for _, box := range o.boxes {
		box.section.title = box.under.path
	}
}

package markdown

import "github.com/planstep/planstep/internal/planfile/draft"

// outline is what a Markdown file has to say about a plan.
type outline struct {
	title string
	// frontTitle says that the front matter has a title.
	frontTitle bool
	boxes      []*checkbox
	// headings starts with the file itself.
	headings []*heading
	// loose is every line of text that is not inside a checkbox's list item, and blocks has the code among them.
	loose  []sourceLine
	blocks []*codeBlock
	// prose is the loose text that no heading task has, without code and bold lines.
	prose []string
	// closing is the text after the last task, if it is about them all.
	closing []sourceLine
	// strays look like tasks, and are none.
	strays []sourceLine
	notes  []string
}

// checkbox is a Markdown task and the lines that belong to it. A heading or a row that is a task has
// one too, with no box.
type checkbox struct {
	line int
	mark string
	// written is the box with its brackets, and marks is its place in the file.
	written  string
	marks    []draft.Mark
	optional bool
	// id is set if it was cut from the text already.
	id, text string
	// indent is the column of its bullet. A checkbox that is a heading has a level instead.
	indent, level int
	// parent is the checkbox that it is nested in.
	parent  int
	under   *heading
	section section
	// label is the line that leads its list, such as "**Tests:**".
	label string
	// body is the text inside its list item, lead the label just above it, and trailing the text below it.
	body, lead, trailing []sourceLine
	// criteria are the checkboxes under it that are no tasks.
	criteria []*checkbox
	// stated has its statuses that are in words.
	stated []statusText
	// group names the section that it stands for, as "phase2". If it is summarised, its parent stands for its section.
	group      string
	summarised bool
}

// topOfSection reports whether a task stands directly in its section, and not in another task there.
func (box *checkbox) topOfSection() bool { return box.parent == draft.NoParent || box.summarised }

// sectionHeading is the nearest heading above a task, other than its own.
func (box *checkbox) sectionHeading() *heading {
	if box.level > 0 {
		return box.under.parent
	}
	return box.under
}

// checksOnly reports whether a checkbox is in a list of things to check, such as "Acceptance criteria".
func (box *checkbox) checksOnly() bool {
	return criteriaPattern().MatchString(box.label) ||
		box.under.is(func(h *heading) bool { return criteriaPattern().MatchString(h.text) })
}

// section is the stretch of a file under one heading.
type section struct {
	number int
	title  string
}

type sourceLine struct {
	number, indent int
	text           string
	code           bool
	// verbatim is a line of code as it stands in its block.
	verbatim string
	// loose says that it is outside any checkbox's list item, inTask that it is under a heading that is a task,
	// and heads that it is a heading itself.
	loose, inTask, heads bool
	// describes marks a heading that tells more of a checkbox, and tableHead the first line of a table.
	describes, tableHead bool
	// offset is where its text starts in the file. It is 0 if the text is not there as it stands.
	offset int
	under  *heading
}

// codeBlock starts with its opening fence.
type codeBlock struct {
	lines  []sourceLine
	under  *heading
	inTask bool
}

func (line sourceLine) quoted() draft.Line { return draft.Line{Number: line.number, Text: line.text} }

package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

var (
	gsdTaskPattern = text.LazyRegexp(`(?m)^[ \t]*<task(\s[^>]*)?>`)
	// openingTagPattern finds an element that starts a line, or follows another on one.
	openingTagPattern = text.LazyRegexp(`(?m)^[ \t]*<([a-z][\w-]*)(?:\s[^<>]*)?>`)
	attributePattern  = text.LazyRegexp(`([\w-]+)\s*=\s*["']([^"']*)["']`)
	wrapperPattern    = text.LazyRegexp(`</?(?:tasks|automated)>`)
	unescapeXML       = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// gsdTitleNames are the elements that can name a task, the best first.
var gsdTitleNames = []string{"name", "n", "title", "decision", "what-built", "action"}

// firstGSDTask returns the first line that opens a <task> block, unless that is only shown as code.
func firstGSDTask(file outline) (sourceLine, bool) {
	for _, line := range file.loose {
		if !line.code && strings.HasPrefix(line.text, "<task") && gsdTaskPattern().MatchString(line.text) {
			return line, true
		}
	}
	return sourceLine{}, false
}

// readGSD reads a plan whose tasks are <task> blocks. They are not XML: their text has bare < and &, as code does.
func readGSD(source string, front frontMatter, file outline, first sourceLine) (*draft.Draft, error) {
	d := &draft.Draft{}
	var general strings.Builder
	start := max(first.offset, front.end(source))
	general.WriteString(source[front.end(source):start])
	inTask := map[int]bool{}
	line := first.number
	for at := start; at < len(source); {
		opener := gsdTaskPattern().FindStringSubmatchIndex(source[at:])
		if opener == nil {
			general.WriteString(source[at:])
			break
		}
		general.WriteString(source[at : at+opener[0]])
		line += strings.Count(source[at:at+opener[0]], "\n")
		content, _, closed := strings.Cut(source[at+opener[1]:], "</task>")
		if !closed || gsdTaskPattern().MatchString(content) {
			return nil, draft.ErrorAt(line, "this task is never closed; close it with </task>")
		}
		it := gsdItem(source[at+opener[0]:at+opener[1]], content, at+opener[0])
		if _, err := d.Add(it); err != nil {
			return nil, draft.ErrorAt(line, "%v", err)
		}
		end := at + opener[1] + len(content) + len("</task>")
		for range strings.Count(source[at+opener[0]:end], "\n") {
			inTask[line], line = true, line+1
		}
		at = end
	}
	d.Chain(d.Positions())
	doubtGSDBoxes(d, file, inTask)

	rest := strings.TrimSpace(wrapperPattern().ReplaceAllString(general.String(), ""))
	if before, objective, found := strings.Cut(rest, "<objective>"); found {
		objective, after, _ := strings.Cut(objective, "</objective>")
		goal, more, _ := strings.Cut(strings.TrimSpace(objective), "\n\n")
		d.Goal = unescapeXML.Replace(strings.Join(strings.Fields(goal), " "))
		rest = draft.Paragraphs(strings.TrimSpace(before), more, strings.TrimSpace(after))
	}
	d.Goal = cmp.Or(d.Goal, file.title)
	d.Constraints = d.Fit(draft.Paragraphs(rest, joinLines(front.text())), "text for the whole plan", first.quoted())
	if header, err := front.parse(); err == nil {
		doubtOtherFiles(d, header)
		if status := header.get("status"); draft.StatusOf(status.Value) == plan.Completed {
			d.CompleteUnmarked()
		}
	}
	return d, nil
}

// doubtGSDBoxes warns of the checkboxes that are neither a task's text nor the plan's criteria.
func doubtGSDBoxes(d *draft.Draft, file outline, inTask map[int]bool) {
	tags := slices.DeleteFunc(slices.Clone(file.loose),
		func(line sourceLine) bool { return !strings.HasPrefix(line.text, "<") })
	for _, box := range file.boxes {
		above, _ := slices.BinarySearchFunc(tags, box.line,
			func(tag sourceLine, line int) int { return tag.number - line })
		inElement := above > 0 && openingTagPattern().MatchString(tags[above-1].text)
		if !inTask[box.line] && !inElement && !box.checksOnly() {
			d.Doubt(draft.Line{Number: box.line, Text: box.text}, "is a checkbox, but the tasks are the <task> blocks")
		}
	}
}

// element is a part of a task, such as <action>. Its text starts at this offset in the task's content.
type element struct {
	name, text string
	offset     int
}

// elementsOf splits a task's content. Text outside any element has no name.
func elementsOf(content string) (all []element) {
	const most = 200
	at := 0
	for range most {
		tag := openingTagPattern().FindStringSubmatchIndex(content[at:])
		if tag == nil {
			break
		}
		name, start := content[at+tag[2]:at+tag[3]], at+tag[1]
		inner, _, closed := strings.Cut(content[start:], "</"+name+">")
		if !closed {
			all, at = append(all, element{text: content[at:start]}), start
			continue
		}
		all = append(all, element{text: content[at : at+tag[0]]}, element{name, inner, start})
		at = start + len(inner) + len("</"+name+">")
	}
	return append(all, element{text: content[at:]})
}

// gsdItem reads a task whose opening tag starts at this offset in the file.
func gsdItem(opener, content string, offset int) *draft.Item {
	it := &draft.Item{}
	it.Status = plan.Pending
	setStatus := func(written string, start int) {
		word := strings.TrimSpace(written)
		start += strings.Index(written, word)
		it.SetStatus(word)
		it.Marks = []draft.Mark{{Start: start, End: start + len(word), Words: frontMatterMarks}}
	}
	for _, m := range attributePattern().FindAllStringSubmatchIndex(opener, -1) {
		switch value := opener[m[4]:m[5]]; opener[m[2]:m[3]] {
		case "type":
			it.Approval = strings.HasPrefix(value, "checkpoint")
		case "id":
			it.ID = value
		case "status":
			setStatus(value, offset+m[4])
		}
	}
	elements := elementsOf(content)
	for _, name := range gsdTitleNames {
		if at := slices.IndexFunc(elements, func(e element) bool { return e.name == name }); at >= 0 && it.Title == "" {
			title, more, _ := strings.Cut(strings.TrimSpace(elements[at].text), "\n")
			if it.Title = unescapeXML.Replace(title); more == "" {
				elements[at].text = ""
			}
		}
	}
	if label := parseHeadingLabel(it.Title); label.isTask {
		it.ID, it.Title = cmp.Or(it.ID, label.id), label.title
	}
	for _, e := range elements {
		said := unescapeXML.Replace(strings.TrimSpace(wrapperPattern().ReplaceAllString(e.text, "")))
		switch name := draft.Squash(e.name); {
		case name == "status" && !strings.Contains(said, "\n"):
			setStatus(e.text, offset+len(opener)+e.offset)
		case doneWhenNames[name], name == "done", name == "howtoverify":
			it.DoneWhen = draft.Paragraphs(it.DoneWhen, said)
		case name == "", name == "action":
			it.Details = draft.Paragraphs(it.Details, said)
		default:
			it.AddDetail(e.name, said)
		}
	}
	it.Marked = it.Status
	it.Obey(it.Title)
	return it
}

package planfile

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/plan"
)

var backlogMarks = markWords{plan.Pending: "To Do", plan.InProgress: "In Progress", plan.Completed: "Done", plan.Skipped: "Cancelled"}

func isBacklog(front frontMatter) bool {
	return front.has("id") && front.has("title") && front.has("status") && (front.has("created_date") || front.has("assignee"))
}

// readBacklog reads a file of Backlog.md, which is one task. Its checkboxes are that task's criteria.
func readBacklog(source string, front frontMatter, header yamlMap) (*draft, error) {
	first, err := scanMarkdown(source, roles{})
	if err != nil {
		return nil, err
	}
	criteria := map[int]bool{}
	for _, box := range first.boxes {
		criteria[box.line] = true
	}
	file, err := scanMarkdown(source, roles{criteria: criteria, oneTask: true})
	if err != nil {
		return nil, err
	}
	d, it := &draft{notes: file.notes}, &item{parent: noParent}
	it.ID, it.Title = header.text("id"), header.text("title")
	it.Details, it.DoneWhen = splitBody(file.boxes[0].body)
	it.Details = paragraphs(it.Details, header.others("id title status"))
	it.setStatus(header.text("status"))
	it.marks, d.Goal = front.markOf(header.get("status"), backlogMarks), cmp.Or(it.Title, it.ID)
	if needs := header.get("dependencies"); len(yamlTexts(needs)) > 0 {
		d.doubt(sourceLine{number: needs.Line, text: strings.Join(yamlTexts(needs), ", ")},
			"names prerequisites in other files, which the step does not wait for")
	}
	_, err = d.add(it)
	return d, err
}

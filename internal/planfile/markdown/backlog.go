package markdown

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/plan"
)

var backlogMarks = draft.MarkWords{plan.Pending: "To Do", plan.InProgress: "In Progress", plan.Completed: "Done", plan.Skipped: "Cancelled"}

func isBacklog(front frontMatter) bool {
	return front.has("id") && front.has("title") && front.has("status") && (front.has("created_date") || front.has("assignee"))
}

// readBacklog reads a file of Backlog.md, which is one task. Its checkboxes are that task's criteria.
func readBacklog(source string, front frontMatter, header yamlMap) (*draft.Draft, error) {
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
	d, it := &draft.Draft{Notes: file.notes}, &draft.Item{Outer: draft.NoParent}
	it.ID, it.Title = header.text("id"), header.text("title")
	it.Details, it.DoneWhen = splitBody(file.boxes[0].body)
	it.Details = draft.Paragraphs(it.Details, header.others("id title status"))
	it.SetStatus(header.text("status"))
	it.Marks, d.Goal = front.markOf(header.get("status"), backlogMarks), cmp.Or(it.Title, it.ID)
	if needs := header.get("dependencies"); len(yamlTexts(needs)) > 0 {
		d.Doubt(draft.Line{Number: needs.Line, Text: strings.Join(yamlTexts(needs), ", ")},
			"names prerequisites in other files, which the step does not wait for")
	}
	_, err = d.Add(it)
	return d, err
}

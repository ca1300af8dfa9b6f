package markdown

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/plan"
)

var backlogMarks = draft.MarkWords{
	plan.Pending: "To Do", plan.InProgress: "In Progress", plan.Completed: "Done", plan.Skipped: "Cancelled",
}

func isBacklog(front frontMatter) bool {
	return front.has("id") && front.has("title") && front.has("status") &&
		(front.has("created_date") || front.has("assignee"))
}

// isOneTask reports whether a file is a ticket: its front matter names a task, and its text lists no others.
func isOneTask(header yamlMap, r roles) bool {
	return header.text("title") != "" && header.text("status") != "" && !r.hasWork &&
		(len(r.tasks) == 0 || header.text("id") != "")
}

// readOneTask reads a ticket, such as a file of Backlog.md. Its checkboxes are the task's criteria.
func readOneTask(source string, first outline, front frontMatter, header yamlMap) (*draft.Draft, error) {
	criteria := map[int]bool{}
	for _, box := range first.boxes {
		criteria[box.line] = true
	}
	file, err := scanMarkdown(source, roles{criteria: criteria, oneTask: true})
	if err != nil {
		return nil, err
	}
	c, it := checklist{Draft: &draft.Draft{Notes: file.notes}}, &draft.Item{}
	it.ID, it.Title = header.text("id"), header.text("title")
	it.Details, it.DoneWhen = splitBody(c.takeChecks(it, file.boxes[0].body))
	it.Details = draft.Paragraphs(it.Details, header.others("id title status"))
	status, words := header.text("status"), backlogMarks
	if status == strings.ToLower(status) {
		words = frontMatterMarks
	}
	it.SetStatus(status)
	it.Marks, c.Goal = front.markOf(header.get("status"), words), cmp.Or(it.Title, it.ID)
	doubtOtherFiles(c.Draft, header)
	_, err = c.Add(it)
	return c.Draft, err
}

// doubtOtherFiles warns of the prerequisites that a front matter names.
func doubtOtherFiles(d *draft.Draft, header yamlMap) {
	for _, name := range []string{"dependencies", "dependson"} {
		if needs := header.get(name); len(yamlTexts(needs)) > 0 {
			d.Doubt(draft.Line{Number: needs.Line, Text: header.text(name)},
				"names prerequisites in other files, which no step waits for")
		}
	}
}

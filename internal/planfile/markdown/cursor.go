package markdown

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/plan"
)

var cursorMarks = draft.MarkWords{plan.Pending: "pending", plan.InProgress: "in_progress", plan.Completed: "completed",
	plan.Skipped: "cancelled"}

// readCursor reads a plan whose tasks are the todos of its front matter. The text below is for them all.
func readCursor(source string, front frontMatter, header yamlMap) (*draft.Draft, error) {
	todos := header.get("todos")
	if todos.Kind != yaml.SequenceNode {
		return nil, draft.ErrorAt(todos.Line, `"todos" must be a list`)
	}
	d, titles := &draft.Draft{}, map[string]bool{}
	var needs [][]string
	for _, node := range todos.Content {
		todo, it := yamlMap{node}, &draft.Item{}
		it.ID, it.Title = todo.text("id"), cmp.Or(todo.text("content"), todo.text("title"), node.Value)
		it.Details = todo.others("id content status dependencies dependson")
		it.SetStatus(todo.text("status"))
		it.SetPriority(todo.text("priority"))
		it.Marks, titles[draft.Squash(it.Title)] = front.markOf(todo.get("status"), cursorMarks), true
		it.Marked = it.Status
		it.Obey(it.Title)
		if _, err := d.Add(it); err != nil {
			return nil, draft.ErrorAt(node.Line, "%v", err)
		}
		needs = append(needs, append(yamlTexts(todo.get("dependencies")), yamlTexts(todo.get("dependson"))...))
	}
	for at, ids := range needs {
		for _, id := range ids {
			d.WantID(at, id)
		}
	}
	if !slices.ContainsFunc(needs, func(ids []string) bool { return len(ids) > 0 }) {
		d.Chain(d.Positions())
	}
	body, err := scanMarkdown(source, roles{})
	if err != nil {
		return nil, err
	}
	var kept []int
	for _, box := range body.boxes {
		isCheck := box.checksOnly() || box.under.is(func(h *heading) bool {
			return testingPattern().MatchString(h.text)
		})
		if isCheck || titles[draft.Squash(box.text)] || box.status(false) == plan.Completed {
			kept = append(kept, box.line)
		} else {
			d.Doubt(draft.Line{Number: box.line, Text: box.text},
				"is a checkbox, but the tasks are the todos of the front matter")
		}
	}
	d.Notes = noteLines("Checkboxes below the todos are kept as text, and are no steps", kept)
	d.Goal = cmp.Or(header.text("name"), body.title, header.text("overview"))
	below := source[front.end(source):]
	d.Constraints = d.Fit(draft.Paragraphs(header.text("overview"), header.others("name overview todos isproject"),
		strings.TrimSpace(below)),
		"text for the whole plan", draft.Line{Number: len(front.lines), Text: "---"})
	return d, nil
}

package planfile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/planfile/draft"
)

func TestCursor(t *testing.T) {
	file := read(t, lines("---", "name: Tea", "overview: For two.", "todos:", "# in order", "  - id: boil", "    content: >", "      Boil the", "      water",
		"    status: completed", "  - {id: milk, content: Milk, status: cancelled}", "  - {id: pour, content: Pour, status: pending}", "---",
		"Use the big pot.", "- [x] We have tea", "- [ ] Wash up"))
	doc := file.Plans[0]
	assert.Equal(t, draft.FormatCursor, file.Format)
	assert.Equal(t, "boil✓ milk~<boil pour<boil", graph(doc))
	assert.Equal(t, [2]string{"Tea", "Boil the water"}, [2]string{doc.Goal, doc.Steps[0].Title})
	assert.Equal(t, "For two.\n\nUse the big pot.\n- [x] We have tea\n- [ ] Wash up", doc.Constraints)
	assert.Equal(t, []int{16}, doubtedLines(t, file))

	assert.Equal(t, "a b c<a", graph(readOne(t, lines("---", "todos:", "- {id: a, content: a}", "- {id: b, content: b}",
		"- {id: c, content: c, dependencies: [a]}", "---"))))
	assert.Equal(t, "1", graph(readOne(t, lines("---", "todos: []", "---", "- [ ] a"))))
	_, err := Parse([]byte(lines("---", "todos:", "- content: a: b", "---")), Options{})
	assert.ErrorContains(t, err, "line 3: the front matter is not valid YAML")
}

func TestBacklog(t *testing.T) {
	file := read(t, lines("---", "id: task-7", "title: Brew", "status: In Progress", "assignee: []", "dependencies: [task-2]", "---",
		"## Description", "Green.", "## Acceptance Criteria", "- [x] #1 Hot", "- [ ] #2 Clear"))
	step := file.Plans[0].Steps[0]
	assert.Equal(t, "task-7▸", graph(file.Plans[0]))
	assert.Equal(t, "- #1 Hot\n- #2 Clear", step.DoneWhen)
	assert.Equal(t, "Description:\nGreen.\n\ndependencies: task-2", step.Details)
	assert.Equal(t, []int{6}, doubtedLines(t, file))
}

func TestRalph(t *testing.T) {
	doc := readOne(t, `{"project":"Shop","description":"Sell tea","userStories":[
		{"id":"B","title":"Pay","priority":2,"passes":false,"notes":"By card."},
		{"id":"A","title":"List","priority":1,"passes":true,"acceptanceCriteria":["Sorted","Priced"]}]}`)
	assert.Equal(t, "B<A A✓", graph(doc))
	assert.Equal(t, [2]string{"Sell tea", "project: Shop"}, [2]string{doc.Goal, doc.Constraints})
	assert.Contains(t, doc.Steps[0].Details, "By card.")
	assert.Equal(t, "Sorted\nPriced", doc.Steps[1].DoneWhen)
}

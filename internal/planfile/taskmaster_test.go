package planfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/planfile/draft"
)

// tasks writes a flat tasks.json. Each task is given from its id on, and gets a title.
func tasks(all ...string) string { return `{"tasks":` + list(all...) + `}` }

func list(all ...string) string {
	return `[{"title":"t","id":` + strings.Join(all, `},{"title":"t","id":`) + `}]`
}

func TestTaskMasterGraph(t *testing.T) {
	runGraphCases(t, []graphCase{
		{name: "no dependencies means none", file: tasks(`1`, `"2"`, `3.0,"dependencies":["1",2]`), graph: "1 2 3<1,2"},
		{name: "parents and children", graph: "1 2<2.1,2.2,1 2.1<1 2.2<1",
			file: tasks(`1`, `2,"dependencies":[1],"subtasks":`+list(`1`, `2`))},
		{name: "a bare dependency is a sibling, or else a task", graph: "1 2 3 4<4.1,4.2 4.1<3 4.2<4.1,2",
			file: tasks(`1`, `2`, `3`, `4,"subtasks":`+list(`1,"dependencies":[3]`, `2,"dependencies":[1,2]`))},
		{name: "dotted numbers keep their digits", graph: "31<31.1,31.10 31.1 31.10<31.1 32<31.10",
			file: tasks(`31,"subtasks":`+list(`31.1`, `31.10,"dependencies":["31.1"]`), `32,"dependencies":[31.10]`)},
		{name: "statuses", graph: "1✓ 2▸ 3~ 4! 5▸ 6! 7",
			file: tasks(`1,"status":"Done"`, `2,"status":"in-progress"`, `3,"status":"cancelled"`, `4,"status":"blocked"`,
				`5,"status":"review"`, `6,"status":"deferred"`, `7,"status":null,"dependencies":null,"subtasks":null`)},
		{name: "a parent under way is no fault", graph: "1<1.1 1.1▸ 1.2~",
			file: tasks(`1,"status":"in-progress","subtasks":` + list(`1,"status":"in-progress"`, `2,"status":"cancelled"`))},
		{name: "a parent that names its child", graph: "1<1.1,1.2 1.1 1.2",
			file: tasks(`1,"dependencies":["1.2"],"subtasks":` + list(`1`, `2`))},
		{name: "a list given twice", graph: "1 2", file: `{"tasks":` + list(`1`) + `,"tasks":` + list(`2`) + `}`},
		{name: "a bare list", graph: "1 2<1", file: list(`1`, `2,"dependencies":1`)},
	})
}

func TestTaskMasterTexts(t *testing.T) {
	doc := readOne(t, `{"metadata":{"projectName":"Kiln"},"tasks":[{"id":1,"title":" Fire it ","description":"Slowly.",
		"details":"To 900 °C.","priority":"high","status":"deferred","testStrategy":"No cracks.","acceptanceCriteria":["Even","Dry"]}]}`)
	assert.Equal(t, "Kiln", doc.Goal)
	assert.Equal(t, "Fire it", doc.Steps[0].Title)
	assert.Equal(t, "Slowly.\n\nTo 900 °C.\n\nPriority: high\n\nOriginal status: deferred", doc.Steps[0].Details)
	assert.Equal(t, "No cracks.\n\nEven\nDry", doc.Steps[0].DoneWhen)
}

func TestTaskMasterTags(t *testing.T) {
	file := read(t, `{
		"master": {"tasks":`+list(`1`)+`, "metadata":{"description":"Tasks for master context"}},
		"empty": {"tasks":[]},
		"steps": {"tasks":`+list(`1`, `2,"dependencies":[7]`)+`, "metadata":{"description":"Stairs"}}}`)
	assert.Equal(t, draft.FormatTaskMaster, file.Format)
	require.Len(t, file.Plans, 2)
	assert.Equal(t, "Task Master tasks (master)", file.Plans[0].Goal)
	assert.Equal(t, "Stairs (steps)", file.Plans[1].Goal)
	assert.Equal(t, []string{`No plan was made for tag "empty", which has no tasks.`}, file.Notes)
	require.Len(t, file.Repairs, 1)
	assert.Contains(t, file.Repairs[0], `In tag "steps", step "2" depends on "7"`)
}

func TestTaskMasterTakesOurNameForDependencies(t *testing.T) {
	assert.Equal(t, "1 2<1 3<2", graph(readOne(t, tasks(`1`, `2,"depends_on":[1]`, `3,"dependsOn":[2]`))))
}

package planfile

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRepairs(t *testing.T) {
	runGraphCases(t, []graphCase{
		{name: "a repeated id", file: tasks(`1`, `1`, `"1-2"`, `2,"dependencies":[1]`), graph: "1 1-3 1-2 2<1",
			repairs: []string{`Step "1-3" had the id "1"`}},
		{name: "a repeated task keeps its own subtasks", graph: "1<1.1 1.1 1-2<1.1-2,1.2 1.1-2 1.2<1.1-2",
			file:    tasks(`1,"subtasks":`+list(`1`), `1,"subtasks":`+list(`1`, `2,"dependencies":[1]`)),
			repairs: []string{"duplicate_id", "duplicate_id"}},
		{name: "a dangling reference", file: tasks(`1`, `2,"dependencies":[9,1,1]`), graph: "1 2<1",
			repairs: []string{`Step "2" depends on "9", which is not in the plan`}},
		{name: "a step that needs itself", file: tasks(`1,"dependencies":[1]`), graph: "1", repairs: []string{"depends on itself"}},
		{name: "a cycle loses the edge that points down the file", graph: "1 2<1 3<2",
			file:    tasks(`1,"dependencies":[3]`, `2,"dependencies":[1]`, `3,"dependencies":[2]`),
			repairs: []string{`Step "1" depends on "3", which in turn waits for it`}},
		{name: "two cycles lose the edge that they share", graph: "1<3,4 2 3<2 4<2",
			file:    tasks(`1,"dependencies":[3,4]`, `2,"dependencies":[1]`, `3,"dependencies":[2]`, `4,"dependencies":[2]`),
			repairs: []string{`Step "2" depends on "1"`}},
		{name: "a cut edge is not inherited", graph: "1<1.1 1.1 2<1", repairs: []string{"cycle"},
			file: tasks(`1,"dependencies":[2],"subtasks":`+list(`1`), `2,"dependencies":[1]`)},
		{name: "a child that needs its parent", graph: "5<5.1 5.1", repairs: []string{`Step "5.1" depends on "5"`},
			file: tasks(`5,"subtasks":` + list(`1,"dependencies":[5]`))},
		{name: "what is stated outranks what is inherited", graph: "1<1.1,1.2,2 1.1 1.2<2 2<1.1", repairs: []string{"its parent's prerequisite"},
			file: tasks(`1,"dependencies":[2],"subtasks":`+list(`1`, `2`), `2,"dependencies":["1.1"]`)},
		{name: "done too early", graph: "1 2✓ 3✓<2", repairs: []string{`Step "3" is done before "1"`},
			file: tasks(`1`, `2,"status":"done"`, `3,"status":"done","dependencies":[1,2]`)},
		{name: "one drop mends two faults", graph: "1<2 2✓", repairs: []string{"is done before"},
			file: tasks(`1,"dependencies":[2]`, `2,"status":"done","dependencies":[1]`)},
		{name: "a parent done before its child", graph: "1 2✓ 2.1~<1", repairs: []string{`Step "2" is done before "1"`},
			file: tasks(`1`, `2,"status":"done","dependencies":[1],"subtasks":`+list(`1`))},
		{name: "started too early", graph: "1 2<1", repairs: []string{"it is pending again"},
			file: tasks(`1`, `2,"status":"in-progress","dependencies":[1]`)},
		{name: "a cancelled prerequisite passes its own on", graph: "1 2~<1 3~<2 4<1", repairs: []string{`"3", which is skipped`},
			file: tasks(`1`, `2,"status":"cancelled","dependencies":[1]`, `3,"status":"cancelled","dependencies":[2]`, `4,"dependencies":[3]`)},
	})
}

func TestRepairsLoseNoText(t *testing.T) {
	id, title := strings.Repeat("é", 70), strings.Repeat("長", 2500)
	file := read(t, `{"tasks":[{"id":"`+id+`a","title":"`+title+`"},
		{"id":"`+id+`b","description":"First line\nSecond","dependencies":["`+id+`a"]}]}`)
	first, second := file.Plans[0].Steps[0], file.Plans[0].Steps[1]
	assert.Equal(t, 2000, utf8.RuneCountInString(first.Title))
	assert.Contains(t, first.Details, title)
	assert.Contains(t, first.Details, id+"a")
	assert.Equal(t, 64, utf8.RuneCountInString(second.ID))
	assert.NotEqual(t, first.ID, second.ID)
	assert.Equal(t, []string{first.ID}, second.DependsOn)
	assert.Equal(t, "First line", second.Title)
	require.Len(t, file.Repairs, 4)
}

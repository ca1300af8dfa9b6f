package planfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWorkThatMustNotRun(t *testing.T) {
	rollback := issue("undo", "open", "conditional-blocks:deploy")
	closed := func(reason string) string {
		return `{"id":"deploy","title":"t","status":"closed","close_reason":"` + reason + `"}`
	}
	runGraphCases(t, []graphCase{
		{name: "under a cancelled task", graph: "1~<1.1 1.1~ 2", repairs: []string{"which is skipped"},
			file: tasks(`1,"status":"cancelled","subtasks":`+list(`1`), `2,"dependencies":[1]`)},
		{name: "left over", graph: "1✓ 1.1~ 2<1", doubts: []int{2}, file: lines("- [x] a", "  - [ ] b", "- [ ] c")},
		{name: "left over, but optional", graph: "1✓ 1.1~", file: lines("- [x] a", "  - [ ]* b")},
		{name: "under a deferred task", graph: "1!<1.1 1.1!", file: tasks(`1,"status":"deferred","subtasks":` + list(`1`))},
		{name: "a rollback waits", graph: "deploy undo!<deploy", file: lines(issue("deploy", "open"), rollback)},
		{name: "a good deploy", graph: "deploy✓ undo~<deploy", file: lines(closed("Shipped"), rollback)},
		{name: "a bad deploy", graph: "deploy✓ undo<deploy", file: lines(closed("Failed at boot"), rollback)},
		{name: "gates and dates", graph: "a! b! c", file: `{"schema_version":1,"data":[{"id":"a","title":"t","issue_type":"gate","await_type":"timer"},
			{"id":"b","title":"t","defer_until":"2999-01-01T00:00:00Z"},{"id":"c","title":"t","defer_until":"2001-01-01"}]}`},
		{name: "a rollback section", graph: "1✓ 2!<1 3!<1,2 4<1",
			file: lines("# P", "- [x] a", "## Rollback plan", "- [ ] b", "- [ ] c", "## Then", "- [ ] d")},
		{name: "remarks", graph: "1 2!<1 3!<1,2 4<1 5~<1 6<1", file: lines("- [ ] a", "- [ ] Roll back if the deploy fails", "- [ ] c (deferred to v2)",
			"- [ ] d (optional)", "- [ ] e (cancelled)", "- [ ] f")},
		{name: "work about such things is plain work", graph: "1 2<1 3<2 4<3 5<4", file: lines("## Phase 1: Rollback", "- [ ] Add optional fields",
			"- [ ] Deferred loading of images", "- [ ] Show a banner if the upload fails", "- [ ] List cancelled orders", "- [ ] z")},
		{name: "later", graph: "1 2!<1", file: lines("# P", "- [ ] a", "## Future work", "- [ ] b")},
		{name: "priority", graph: "3 2 1<1.1 1.1", file: tasks(`1,"priority":"low","subtasks":`+list(`1`), `2`, `3,"priority":"high"`)},
		{name: "priority that decides nothing", graph: "1 2<1", file: tasks(`1,"priority":"low"`, `2,"priority":"high","dependencies":[1]`)},
		{name: "priority in Markdown", graph: "2 1", file: lines("- [ ] [P] a", "- [ ] [P] b", "  - Priority: high")},
	})
}

func TestLeftOverWorkIsNamedInAnyFormat(t *testing.T) {
	file := read(t, tasks(`1,"status":"done","subtasks":`+list(`1`)))
	assert.Equal(t, "1✓ 1.1~", graph(file.Plans[0]))
	assert.Contains(t, strings.Join(file.Notes, "\n"), `"1.1" is open under a task that is done`)
}

func TestABlockedStepSaysWhy(t *testing.T) {
	assert.Equal(t, `The file marks it "deferred".`, readOne(t, tasks(`1,"status":"deferred"`)).Steps[0].Failures[0].Result)
}

func TestHumanGates(t *testing.T) {
	for file, want := range map[string]bool{
		"- [ ] [HUMAN] Sign off":                                                        true,
		"- [ ] Deploy (requires approval)":                                              true,
		"- [ ] **Human gate**: look it over":                                            true,
		"- [ ] Deploy\n  - Approval: yes":                                               true,
		"- [ ] Build the manual approval UI":                                            false,
		strings.Replace(issue("g", "open"), `"task"`, `"gate","await_type":"human"`, 1): true,
	} {
		assert.Equal(t, want, readOne(t, file).Steps[0].Approval, file)
	}
}

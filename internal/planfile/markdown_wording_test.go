package planfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRemarksHoldWorkBack(t *testing.T) {
	for want, titles := range map[string][]string{
		"1 2~<1 3<1": {"Drop it (DO NOT RUN)", "Drop it (N/A)", "~~Drop it~~ not needed any more",
			"Borrar (cancelada)", "清理（已取消）", "削除（中止）", "Löschen - entfällt",
			"Drop it\n  - Status: Cancelled - too risky",
			"Drop it\n  - Priority: medium | Status: Won't do"},
		"1 2!<1 3<1": {"If the deploy fails, run `helm rollback`", "In case of errors: revert", "Publicar (aplazada)",
			"Tune it (moved to v2)", "Restore the backup if needed"},
		"1 2!<1 3<2": {"Tune it\n  - Status: Deferred to v2", "Tune it\n  - Status: Blocked by the vendor"},
		"1 2<1 3<1":  {"Tune it (stretch goal)", "Tune it (optional)"},
		"1 2<1 3<2": {"Add an (optional) name", "Restore the scroll position if needed", "Handle cancelled orders",
			"❌ Not begun", "Do not run tests twice", "Tidy\n  - Status: Removed two of three"},
	} {
		for _, title := range titles {
			assert.Equal(t, want, graph(readOne(t, lines("- [ ] a", "- [ ] "+title, "- [ ] c"))), title)
		}
	}
	for heading, want := range map[string]string{
		"6. Rollback plan": "1 2!<1", "6. Rollback (on failure)": "1 2!<1", "Plan de reversión": "1 2!<1",
		"回滚方案": "1 2!<1", "Future Considerations": "1 2!<1",
		"Out of Scope (v2)": "1 2~<1", "Non-Goals": "1 2~<1", "Rollback command": "1 2<1",
	} {
		assert.Equal(t, want, graph(readOne(t, lines("# P", "- [ ] a", "## "+heading, "- [ ] b"))), heading)
	}
	assert.Contains(t, strings.Join(read(t, lines("# P", "- [ ] a", "## 6. Rollback", "- [ ] b")).Notes, ""), "Line 3")
}

func TestLooseWording(t *testing.T) {
	three := lines("- [ ] T1 a", "- [ ] T2 b", "- [ ] T3 c", "", "## Order")
	runGraphCases(t, []graphCase{
		{name: "statuses in words", doubts: []int{10}, graph: "1✓ 2✓<1 3✓<2 4~<3 5<3",
			file: lines("# P", "## Task 1: a ✅ COMPLETE (2025-01-02)",
				"## Task 2: b", "**Status:** [x] Done", "## Task 3: c", "ステータス: 完了", "## Task 4: d", "Status: Abgebrochen",
				"## Task 5: e", "Status: Done except the tests")},
		{name: "a table of statuses", doubts: []int{6}, graph: "T1✓ T2~<T1 T3<T1", file: lines("# P", "| ID | Status |", "|-|-|",
			"| T1 | Done |",
			"| T2 | Cancelled |", "| 3 | Done |", "## T1: a", "## T2: b", "## T3: c")},
		{name: "other languages in boxes", graph: "1✓ 2✓<1 3▸<2", file: lines("- [hecho] a", "- [完了] b", "- [进行中] c")},
		{name: "every odd item of a list", graph: "1", doubts: []int{1, 3, 4},
			file: lines("- [BLOCKED: keys] a", "- [ ] b", "- [maybe] c", "- [perhaps] d")},
		{name: "a tracker's keys", graph: "1<3 2<1 3",
			file: lines("- [ ] AUTH-1 a (depends on #13)", "- [ ] **B2** b (after AUTH-1)", "- [ ] #13 c")},
		{name: "waits for", graph: "T1<T2 T2", file: lines("- [ ] T1 a (waiting on T2)", "- [ ] T2 b")},
		{name: "a mention that the order does not bear out", graph: "T1 T2<T1 T3<T2", doubts: []int{1, 3},
			file: lines("- [ ] T1 a. Requires T3.", "- [ ] T2 b", "  - Start once T3 is in", "- [ ] T3 c, after T1")},
		{name: "ids round a colon", graph: "T1 T2<T1 T3<T2", doubts: []int{6}, file: three +
			"- T1: T3\n- T2: see T1\n"},
		{name: "a table without outer bars", graph: "T1 T2<T1 T3<T1", file: three + lines("ID | Depends on (hard)",
			"-|-", "T3 | T1")},
		{name: "a parallel section", graph: "1 2 3<1,2",
			file: lines("# P", "## Wave 1 (parallel)", "- [ ] a", "- [ ] b", "## Wave 2", "- [ ] c")},
		{name: "plain headings and a stray tick", graph: "1 2<1",
			file: lines("# P", "## Changes", "### Add a model", "### Add a view", "## Verification",
				"- [x] It builds")},
		{name: "a tick among the notes", graph: "1 2<1 3✓", repairs: []string{"is done before"},
			file: lines("# P", "## Changes", "### 1. a", "### 2. b", "## Notes", "- [x] Agreed")},
		{name: "Cursor", graph: "a b!<a c<a", file: lines("---", "todos:", "- {id: a, content: Deploy}",
			"- {id: b, content: Roll back if it fails}", "- {id: c, content: Announce}", "---")},
		{name: "Ralph", graph: "1✓ 2<1 3!<2 4~<3", file: `{"userStories": [{"title": "a", "status": "done"},
			{"title": "b", "passes": false, "status": "done"}, {"title": "c", "passes": false, "blocked": true},
			{"title": "d", "passes": false, "status": "cancelled"}]}`},
	})
}

package planfile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/plan"
)

func TestTasksAsRows(t *testing.T) {
	t.Parallel()
	runGraphCases(t, []graphCase{
		{name: "under milestones", graph: "K-1✓ K-2<K-1 K-3<K-1 K-4~", file: lines("# P", "## Milestone 1",
			"| ID | Task | Depends on | Status |", "|-|-|-|-|", "| K-1 | a | - | done |", "## Milestone 2",
			"| ID | Task | Depends on | Status |", "|-|-|-|-|", "| **K-2** | b | K-1 | todo |", "| K-3 | c | K-1 | |",
			"| K-4 | d | | cancelled |", "| Total | 4 | | |")},
		{name: "in order, without ids or outer bars", graph: "1✓ 2<1",
			file: lines("Status | Task", "-|-", "✅ | a", "⬜ | b")},
		{name: "ids in the task's column", graph: "1.1 1.2<1.1",
			file: lines("| Task | Description | State |", "|-|-|-|", "| 1.1 | a | open |", "| 1.2 | b | open |")},
		{name: "numbers that start again", graph: "1.1 2.1<1.1",
			file: lines("# P", "## Phase 1", "| # | Task |", "|-|-|", "| 1 | a |",
				"## Phase 2", "| # | Task |", "|-|-|", "| 1 | b |")},
		{name: "ids of any form", graph: "UI-1-A UI-1-B UI-2<UI-1-A,UI-1-B",
			file: lines("| ID | Title | Needs | Status |", "|-|-|-|-|",
				"| UI-1-A | a | | |", "| UI-1-B | b | | |", "| UI-2 | c | UI-1-A and UI-1-B | |")},
		{name: "a summary is not the tasks again", graph: "1✓ 2<1",
			file: lines("# P", "| # | Task | Status |", "|-|-|-|",
				"| 1 | x | done |", "| 2 | y | todo |", "## Task 1: a", "## Task 2: b")},
		{name: "only some have headings", graph: "K-1✓ K-2<K-1", file: lines("# P", "| ID | Task | Status |", "|-|-|-|",
			"| K-1 | a | done |", "| K-2 | b | todo |", "## K-2: b", "Gently.")},
		{name: "another table beside checkboxes", graph: "1", doubts: []int{5},
			file: lines("# P", "## Today", "| Feature | Status |", "|-|-|", "| Search | partial |", "## Work",
				"- [ ] a")},
		{name: "a table with no columns", graph: "1", file: lines("- [ ] a", "", "|", "|-|", "| b |")},
		{name: "risks", graph: "1", file: lines("# P", "- [ ] a", "## Risks", "| ID | Description | Status |",
			"|-|-|-|", "| R1 | Rain | Open |")},
	})
	step := readOne(t, lines("| Task | Owner | Acceptance | Checks | Status |", "|-|-|-|-|-|",
		"| a | Kitchen | Hot | unit | todo |")).Steps[0]
	assert.Equal(t, plan.Spec{Title: "a", Details: "- Owner: Kitchen", DoneWhen: "Hot", Checks: []string{"unit"}},
		step.Spec)
}

func TestKeysAndNumbers(t *testing.T) {
	t.Parallel()
	field := func(needs string) string { return "| Field | Value |\n|-|-|\n| **Depends on** | " + needs + " |" }
	runGraphCases(t, []graphCase{
		{name: "headings with keys", graph: "OPS-DB-001 OPS-DB-002<OPS-DB-001 OPS-UI-001<OPS-DB-001,OPS-DB-002",
			repairs: []string{`"OPS-DB-009", which is not in the plan`},
			file: lines("# P", "## Phase 1", "### OPS-DB-001: a", field("none"),
				"### OPS-DB-002 — b", field("OPS-DB-001, OPS-DB-009"), "## Phase 2", "### [OPS-UI-001] c",
				field("OPS-DB-001–002"))},
		{name: "a key after the word", graph: "P1.1 P1.2<P1.1",
			file: lines("# P", "## Task P1.1: a", "## Task P1.2: b")},
		{name: "keys over checkboxes are sections", graph: "1 2 3<1",
			file: lines("# P", "## Tasks", "### OPS-DB-1: x", "- [ ] a",
				"### OPS-DB-2: y", "Depends on: none", "- [ ] b", "### OPS-DB-3: z", "Depends on: OPS-DB-1",
				"- [ ] c")},
		{name: "requirements are no tasks", graph: "1",
			file: lines("# P", "## FR-1: x", "## FR-2: y", "## Phase 1: a")},
		{name: "hashes", graph: "3✓ 1<3 2<3", file: lines("- [x] **#3** a", "- [ ] #1: b",
			"- [ ] **#2 c** (after #3)")},
		{name: "one link to a tracker", graph: "1 2<1 3<2", file: lines("- [ ] a", "- [ ] #77 b", "- [ ] c")},
	})
}

func TestSummariesOfPhases(t *testing.T) {
	t.Parallel()
	runGraphCases(t, []graphCase{
		{name: "each waits for its section", graph: "1<01-01,01-02 2<02-01,1 3<1 01-01 01-02 02-01<1",
			file: lines("# P", "## Phases",
				"- [ ] **Phase 1: a** - first", "- [ ] **Phase 2: b**", "- [ ] **Phase 3: c**", "## Details",
				"### Phase 1: a (P)", "- [ ] 01-01: d", "- [ ] 01-02: e", "### Phase 2: b", "- [ ] 02-01: f",
				"### Phase 3: c", "**Depends on**: Phase 1")},
		{name: "a ticked phase with open work", graph: "1✓ 1.1~", doubts: []int{4},
			file: lines("# P", "- [x] Phase 1: a", "## Phase 1: a", "- [ ] b")},
	})
}

func TestWhatIsNoTask(t *testing.T) {
	t.Parallel()
	runGraphCases(t, []graphCase{
		{name: "a quick start", graph: "1", file: lines("# P", "## Work", "- [ ] a", "## Getting started",
			"### Step 1: b", "### Step 2: c")},
		{name: "unless it is all there is", graph: "1 2<1",
			file: lines("# P", "## Getting started", "### Step 1: b", "### Step 2: c")},
		{name: "a legend", graph: "1", file: lines("# P", "## Legend", "- [ ] open", "- [x] done", "## Work",
			"- [ ] a")},
		{name: "bullets in a sibling list", graph: "1✓", doubts: []int{4, 5},
			file: lines("1. Back", "   - [x] a", "2. Front", "   - b", "   - c")},
		{name: "bullets under a sibling heading", graph: "1✓", doubts: []int{6},
			file: lines("# P", "## Tasks", "### Back", "- [x] a", "### Front", "- b", "### Notes", "- c")},
		{name: "bullets under a sibling label", graph: "1✓", doubts: []int{7},
			file: lines("# P", "## Tasks", "**Back**", "- [x] a", "", "**Front**", "- b", "", "**Files**", "- c.go")},
		{name: "a milestone with nothing under it", graph: "1", doubts: []int{4},
			file: lines("# P", "## Milestone 1", "- [ ] a", "## Milestone 2", "- b")},
	})
}

func TestAPersonsCheckNeedsApproval(t *testing.T) {
	t.Parallel()
	for title, want := range map[string]bool{
		"Task: Review - User Manual Verification 'Phase 1'": true, "Manual QA on a phone": true,
		"User acceptance testing":  true,
		"Manually verify the mail": true, "Ship (checkpoint: human-action)": true,
		"Write the user manual": false, "Add user verification": false, "Manual testing guide": false,
		"Manual smoke test":       false,
		"Remove the manual check": false,
	} {
		assert.Equal(t, want, readOne(t, "- [ ] "+title).Steps[0].Approval, title)
	}
	doc := readOne(t, lines("# P", "- [ ] a", "## Manual verification", "- [ ] b"))
	assert.Equal(t, [2]bool{false, true}, [2]bool{doc.Steps[0].Approval, doc.Steps[1].Approval})
}

func TestChecksAreGatesThatAnExportKeeps(t *testing.T) {
	t.Parallel()
	file := read(t, lines("# P", "Checks: lint", "## Task 1: a", "- [ ] b", "  - **Checks**: `unit`, file:docs/a b.md",
		"- [ ] c",
		"  - Checks: go test ./...", "", "Checks:", "- e2e", "- unit"))
	doc := file.Plans[0]
	checks := func(doc *plan.Document) (all [][]string) {
		for _, step := range doc.Steps {
			all = append(all, step.Checks)
		}
		return all
	}
	assert.Equal(t, [][]string{{"e2e", "unit"}, {"unit", "file:docs/a b.md"}, nil}, checks(doc))
	assert.Equal(t, []int{2, 7}, doubtedLines(t, file))
	assert.Empty(t, doc.Steps[1].Details)

	doc.Steps[2].Checks = []string{"file:a, b_*.txt"}
	assert.Equal(t, checks(doc), checks(readOne(t, export.Markdown(doc))))
}

func TestGSD(t *testing.T) {
	t.Parallel()
	file := read(t, lines("---", "depends_on: [01-01]", "---", "<objective>", "Sell tea", "by post.", "",
		"Purpose: reach.", "</objective>",
		"<tasks>", `<task type="auto">`, "  <name>Task 1: Weigh</name>", "  <files>scale.go</files>",
		"  <action>", "Refuse w < 0 && <b>", "- [ ] tare", "  </action>",
		"  <verify><automated>go test</automated></verify>",
		"  <done>It weighs</done>", "</task>",
		`<task type="checkpoint:decision"><decision>Pick a courier</decision>`, "<options>", "<name>Bike</name>",
		"</options>", "</task>",
		"</tasks>", "<verification>", "- [ ] It arrives", "</verification>", "- [ ] Stray"))
	doc := file.Plans[0]
	assert.Equal(t, [3]string{"gsd", "Sell tea by post.", "1 2<1"},
		[3]string{string(file.Format), doc.Goal, graph(doc)})
	assert.Equal(t, plan.Spec{Title: "Weigh", Details: "files: scale.go\n\nRefuse w < 0 && <b>\n- [ ] tare",
		DoneWhen: "go test\n\nIt weighs"},
		doc.Steps[0].Spec)
	assert.Equal(t, plan.Spec{Title: "Pick a courier", Details: "options: <name>Bike</name>", Approval: true},
		doc.Steps[1].Spec)
	assert.Contains(t, doc.Constraints, "Purpose: reach.")
	assert.Contains(t, doc.Constraints, "It arrives")
	assert.Equal(t, []int{2, 30}, doubtedLines(t, file))

	_, err := Parse([]byte(lines("# P", "<task>", "<name>a</name>", "<task>", "</task>")), Options{})
	assert.ErrorContains(t, err, "line 2: this task is never closed")
	assert.Equal(t, draft.FormatMarkdown, read(t, lines("- [ ] a", "", "```xml", "<task>", "</task>", "```")).Format)
}

func TestFeatureLists(t *testing.T) {
	t.Parallel()
	file := read(t, `[{"category":"shop","description":"Lists teas","steps":["Open","Look"],"passes":true},
		{"name":"Pay","description":"By card","passes":false}]`)
	doc := file.Plans[0]
	assert.Equal(t, [2]string{"feature_list", "1✓ 2<1"}, [2]string{string(file.Format), graph(doc)})
	assert.Equal(t, [3]string{"Lists teas", "Open\nLook", "shop"},
		[3]string{doc.Steps[0].Title, doc.Steps[0].DoneWhen, doc.Steps[0].Section})
	assert.Equal(t, [2]string{"Pay", "By card"}, [2]string{doc.Steps[1].Title, doc.Steps[1].Details})

	assert.Equal(t, "a✓ b", graph(readOne(t, `{"features":[{"id":"a","title":"t","status":"passing"},
		{"id":"b","title":"t","status":"not_started","depends_on":[]}]}`)))
	assert.Equal(t, "1✓", graph(readOne(t, `{"tasks":[{"id":1,"title":"t","passes":true}]}`)))
}

func TestSummarize(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		lines("- [x] a", "- [ ] b", "  - [ ] c\x1b",
			"- [skipped] d"): `4 steps, 1 completed, 1 skipped. First is 2.1: c\x1b`,
		lines("- [ ] [HUMAN] a"): "1 step, 0 completed, 0 skipped. First is 1: [HUMAN] a",
		lines("- [x] a"):         "1 step, 1 completed, 0 skipped. Nothing is left to do.",
		lines("- [blocked] a"):   "1 step, 0 completed, 0 skipped. No step is ready: what is left is blocked.",
	} {
		summary := Summarize(readOne(t, file))
		assert.Equal(t, want, summary.Counts()+". "+summary.Next())
	}
}

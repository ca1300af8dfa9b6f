package planfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarkdownOrder(t *testing.T) {
	runGraphCases(t, []graphCase{
		{name: "a plain list is a sequence", file: lines("- [x] a", "- [ ] b", "- [ ] c"), graph: "1✓ 2<1 3<2"},
		{name: "parallel runs", graph: "T1 T2<T1 T3<T1 T4<T2,T3",
			file: lines("- [ ] T1 a", "- [ ] T2 [P] b", "- [ ] T3 [US1] [P] c", "- [ ] T4 d")},
		{name: "a heading ends a run", graph: "T1 T2 T3<T1,T2 T4<T1,T2",
			file: lines("## Phase 1", "- [ ] T1 [P] a", "- [ ] T2 [P] b", "## Phase 2", "- [ ] T3 [P] c", "- [ ] T4 d (P)")},
		{name: "a bold line ends a run", graph: "1 2<1",
			file: lines("**One**", "- [ ] [P] a", "**Two**", "- [ ] [P] b")},
		{name: "stated dependencies replace the order", graph: "T1 T2<T1 T3<T1 T4<T2,T3",
			file: lines("- [ ] T1 a", "- [ ] T2 b", "- [ ] T3 c (depends on T1)", "- [ ] T4 d")},
		{name: "remarks are not dependencies", graph: "T-01 T-02 T-03<T-01,T-02", file: lines(
			"- [ ] T-01 a",
			"- [ ] T-02 b", "  - **Depends on**: (none, can run beside T-01)",
			"- [ ] T-03 c", "  - **Depends on:** T-01 (unlike T-09), and T02")},
		{name: "ranges", graph: "T1 T2 T3 T4<T1,T2,T3 T5<T2,T3", file: lines(
			"- [ ] T1 [P] a", "- [ ] T2 [P] b", "- [ ] T3 [P] c", "- [ ] T4 d (depends on T1-T3 tests)", "- [ ] T5 e (after T2–3)")},
		{name: "a list under the label", graph: "1 2<1 3<2 4<1,2",
			file: lines("- [ ] 1. a", "- [ ] 2. b", "- [ ] 3. c", "- [ ] 4. d", "  - Dependencies:", "    - 1", "    - Task 2")},
		{name: "prose leaves the order", graph: "1 2<1 3<2 4<3 5", doubts: []int{3}, file: lines(
			"- [ ] 1. a", "- [ ] 2. b", "  - _Effort: S, Dependencies: Design tokens, Risks: 1_", "- [ ] 3. c (after 1 week)",
			"- [ ] 4. Install dependencies: react18", "- [ ] 5. e", "  - _Effort: S, Dependencies: None, Risks: few_")},
		{name: "all prior tasks", graph: "T1 T2 T3<T1,T2",
			file: lines("- [ ] T1 [P] a", "- [ ] T2 [P] b", "- [ ] T3 c", "  - Depends on: T1, all prior tasks")},
		{name: "a dependency further down", graph: "T1 T2<T4 T3<T2 T4<T1 T5<T3",
			file: lines("- [ ] T1 a", "- [ ] T2 b (depends on T4)", "- [ ] T3 c", "- [ ] T4 d", "- [ ] T5 e")},
		{name: "a section of dependencies adds to the order", graph: "T1 T2<T1 T3<T2,T1 T4<T3,T1", file: lines(
			"- [ ] T1 a", "- [ ] T2 [P] b", "- [ ] T3 [P] c", "- [ ] T4 [P] d", "## Dependencies", "- T2 blocks T3", "- **T4** depends on T3")},
		{name: "children", graph: "1 2<2.1,2.2,1 2.1<1 2.2<2.1,1 3<2",
			file: lines("- [ ] a", "- [ ] b", "  - [ ] c", "  - [ ] d", "- [ ] e")},
		{name: "children by number, started and optional", graph: "1✓ 2<2.1,1 2.1▸<1 2.2<2.1,1 2.3<2.1,1",
			file: lines("- [x] 1. a", "- [-] 2. b", "- [-] 2.1 c", "- [ ]* 2.2 d", "- [ ] 2.3* e")},
		{name: "struck out is cancelled", graph: "1 2~<1 3<1", file: lines("- [ ] a", "- [ ] ~~b~~", "- [ ] c")},
		{name: "a box ticked early frees nothing", graph: "1 2✓ 3✓<2 4<3,1",
			file: lines("- [ ] a", "- [x] b", "- [x] c", "- [ ] d"), repairs: []string{`"2" is done before "1"`}},
		{name: "an unknown id leaves the order", graph: "T1 T2<T1",
			file: lines("- [ ] T1 a", "- [ ] T2 b (depends on T9)"), repairs: []string{`"T9", which is not in the plan`}},
		{name: "numbers that start again", graph: "1 2<1 1-2<2 2-2<1-2", repairs: []string{"duplicate_id", "duplicate_id"},
			file: lines("# A", "- [ ] 1. a", "- [ ] 2. b", "# B", "- [ ] 1. c", "- [ ] 2. d (depends on 1)")},
		{name: "a made-up id gives way to a stated one", graph: "1-2 1<1-2", file: lines("- [ ] a", "- [ ] 1. b")},
		{name: "headings as tasks", graph: "T1✓ T2<T2.1,T1 T2.1<T1",
			file: lines("# Plan", "### [x] T1: a", "Some text.", "### - [ ] T2: b", "- [ ] c")},
	})
}

func TestMarkdownFindsEveryCheckboxOutsideCode(t *testing.T) {
	file := read(t, lines(
		"---", "title: front matter", "---",
		"- [ ] dash", "* [ ] star", "+ [ ] plus", "1. [ ] numbered", "> - [ ] quoted", "[ ] bare", "- [] tight", "- [ ]unspaced",
		"- a plain bullet", "        - [ ] deep",
		"<details>", "- [ ] after a tag", "</details>",
		"- [x](https://example.com) is a link", "- [P] is a tag", "- []byte is code",
		"````md", "```", "- [ ] fenced", "```", "````",
		"~~~", "- [ ] fenced with tildes", "~~~",
		"- [ ] holds code", "  ```", "  - [ ] fenced in an item", "- [ ] ends that code",
		"", "Prose.", "", "    - [ ] indented code", "",
		"<!--", "- [ ] commented out", "-->", "| [ ] | in a table |", "[+] Building"))
	var titles []string
	for _, step := range file.Plans[0].Steps {
		titles = append(titles, step.Title)
	}
	assert.Equal(t, []string{"dash", "star", "plus", "numbered", "quoted", "bare", "tight", "unspaced", "deep",
		"after a tag", "holds code", "ends that code"}, titles)
	assert.Equal(t, []string{"HTML comments, with checkboxes from line 38 on, were left out: lines 37-39."}, file.Notes)
	assert.Equal(t, []int{12, 35, 40}, doubtedLines(t, file))
}

func TestMarkdownMarks(t *testing.T) {
	for line, want := range map[string][2]string{
		"- [☑] T1 a":                     {"T1✓", "a"},
		"- [✔️] T1 a":                    {"T1✓", "a"},
		"- **[x]** T1 a":                 {"T1✓", "a"},
		"- **[x] T1 a**":                 {"T1✓", "a"},
		"- [❌] T1 a":                     {"T1", "a"},
		"- [~] T1 a":                     {"T1", "a"},
		"- ~~[ ] T1 a~~":                 {"T1~", "a"},
		"~~- [ ] T1 a~~":                 {"T1~", "a"},
		"- [ ] ~~T1 a~~ (not needed)":    {"T1~", "a (not needed)"},
		"- [ ] T1 ~~a~~ - see T2":        {"T1~", "a - see T2"},
		"- [ ] T1 ~~a~~ **CANCELLED**":   {"T1~", "a **CANCELLED**"},
		"- [ ] T1 ~~Redis~~ Valkey":      {"T1", "~~Redis~~ Valkey"},
		"- [ ] T1 ~~a~~ -> b":            {"T1", "~~a~~ -> b"},
		"- [ ] T1 ~~a~~ b, not ~~this~~": {"T1", "~~a~~ b, not ~~this~~"},
	} {
		doc := readOne(t, line)
		assert.Equal(t, want, [2]string{graph(doc), doc.Steps[0].Title}, line)
	}
	assert.Len(t, read(t, lines("- [❌] a", "- [~] b")).Notes, 2, "each odd mark is warned of")
}

func TestMarkdownIDs(t *testing.T) {
	for text, want := range map[string][2]string{
		"T010a [P] [US2] Add it": {"T010a", "[US2] Add it"},
		"**T001** Add it":        {"T001", "Add it"},
		"**T001: Add it**":       {"T001", "Add it"},
		"[T001] Add it":          {"T001", "Add it"},
		"[P] T001 - Add it":      {"T001", "Add it"},
		"CHK007 Add it":          {"CHK007", "Add it"},
		"Task 4: Add it":         {"4", "Add it"},
		"12. Add it":             {"12", "Add it"},
		"*Add* it":               {"1", "*Add* it"},
		"T001A Add it":           {"T001A", "Add it"},
		"t205 Add it":            {"t205", "Add it"},
		"Tarea 3: Add it":        {"3", "Add it"},
		"t3 instances":           {"1", "t3 instances"},
		"3D: a view":             {"1", "3D: a view"},
		"S3 bucket":              {"1", "S3 bucket"},
		"UTF-8 support":          {"1", "UTF-8 support"},
		"3 eggs":                 {"1", "3 eggs"},
		"1.5 litres of milk":     {"1", "1.5 litres of milk"},
	} {
		step := readOne(t, "- [ ] "+text).Steps[0]
		assert.Equal(t, want, [2]string{step.ID, step.Title}, text)
	}
}

func TestMarkdownTexts(t *testing.T) {
	doc := readOne(t, lines(
		"# Ship the café menu", "## Phase 1", "### Tests",
		"- [ ]* T1 Write a title that",
		"  wraps",
		"  * **Files**: `menu.go`",
		"  * **AC**: prices add up",
		"    * and are rounded",
		"  ```go", "  if ok {", "      go on()", "  }", "  ```",
		"- [ ] T2 Print it (done when: it is on the wall)",
		"", "**Checkpoint**: is for them all"))
	assert.Equal(t, "Ship the café menu", doc.Goal)
	require.Len(t, doc.Steps, 2)
	assert.Equal(t, "Write a title that wraps", doc.Steps[0].Title)
	assert.Equal(t, "prices add up\n- and are rounded", doc.Steps[0].DoneWhen)
	assert.Equal(t, "- **Files**: `menu.go`\n```go\nif ok {\n    go on()\n}\n```\n\nOptional: yes\n\nSection: Phase 1 › Tests", doc.Steps[0].Details)
	assert.Equal(t, "**Checkpoint**: is for them all", doc.Constraints)
	assert.Equal(t, "it is on the wall", doc.Steps[1].DoneWhen)
	assert.Equal(t, "Section: Phase 1 › Tests", doc.Steps[1].Details)
}

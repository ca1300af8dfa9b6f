package planfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTasksAsHeadings(t *testing.T) {
	runGraphCases(t, []graphCase{
		{name: "steps start again under each task", graph: "1✓<1.1 1.1✓ 2<2.1,2.2,1 2.1<1 2.2<2.1,1",
			file: lines("# P", "### Task 1: a", "- [x] **Step 1: b**", "### Task 2: c", "- [ ] **Step 1: d**", "- [ ] **Step 2: e**")},
		{name: "a list of criteria is not the work", graph: "1 2<1",
			file: lines("# P", "## Step 1 - a", "## Step 2 - b", "## Success Criteria", "- [x] it runs")},
		{name: "another checkbox is a step", graph: "1 2<1", file: lines("# P", "## Task 1: a", "## Afterwards", "- [ ] b")},
		{name: "criteria under a task", graph: "1✓ 2<1", file: lines("# P", "## Task 1: a", "**Acceptance criteria:**", "- [x] b",
			"## Task 2: c", "### Verification", "- [x] d", "- [ ] e")},
		{name: "numbered changes", graph: "1 2<1", file: lines("# P", "## Findings", "### 1. x", "## Changes", "### 1. a", "### 2. b",
			"## Verification", "- [ ] c")},
		{name: "phases", graph: "1 2<1", file: lines("# P", "## Overview", "## Phase 1: a", "## Phase 2: b")},
		{name: "a numbered list", graph: "1 2<1", file: lines("# P", "## Context", "1. x", "## Steps", "1. a", "   1. y", "2. b")},
		{name: "bold lines", graph: "1 2<1", file: lines("# P", "**Step 1: a**", "text", "", "**Step 2: b**")},
		{name: "underlined", graph: "1 2<1", file: lines("P", "===", "Task 1: a", "---", "", "Task 2: b", "---")},
		{name: "numbers that start again", graph: "1.1 2.1<1.1", file: lines("# P", "## Phase 1", "### Step 1: a", "## Phase 2", "### Step 1: b")},
		{name: "statuses", graph: "1✓ 2✓<1 3~<2 4▸<2 5<4", file: lines("# P", "## ✅ Task 1: a", "## Task 2: b", "**Status**: Done (May)",
			"## Task 3: c [CANCELLED]", "## Task 4: d (in progress)", "## Task 5: e.go (removed)")},
		{name: "headings over tasks with ids only group them", graph: "1.1 2.1<1.1",
			file: lines("# P", "## Task 1: a", "- [ ] 1.1 b", "## Task 2: c", "- [ ] 2.1 d")},
		{name: "headings that describe a checklist", graph: "1✓ 2<1",
			file: lines("# P", "- [x] Task 1: a", "- [ ] Task 2: b", "## Task 1: first", "## Task 2: second")},
		{name: "a sample of Markdown with code in it", graph: "1 2<1",
			file: lines("# P", "## Task 1: a", "```markdown", "```sh", "ls", "```", "## Task 7: x", "```", "## Task 2: b")},
		{name: "other languages", graph: "1 2<1", file: lines("# P", "## 任务 1：甲", "## Tâche 2 : b")},
		{name: "amounts are no ids", graph: "1 2<1 3<2", file: lines("- [ ] a", "- [ ] 1.5 GB limit", "- [ ] 2.0 release notes")},
		{name: "an amount among numbers", graph: "1 2<1 3<2", file: lines("- [ ] 1. a", "- [ ] 2. b", "- [ ] 1.5 GB limit")},
		{name: "words in boxes", graph: "1✓ 2▸<1 3~<2 4!<2 5<4",
			file: lines("- [DONE] a", "- [WIP] b", "- [won't do] c", "- [blocked] d", "- [todo] e")},
		{name: "what may be a task is warned of", graph: "T1 T2<T1", doubts: []int{2, 4, 6, 8, 9},
			file: lines("- [ ] T1 a", "- [maybe] b", "- [ ] T2 c", "- [xx] d", "", "- T3 e", "", "☐ f", "| [ ] | g |")},
		{name: "a phase with no task is warned of", graph: "1", doubts: []int{4}, file: lines("# P", "## Phase 1: a", "- [ ] b", "## Phase 2: c", "d")},
	})
}

func TestStatedOrder(t *testing.T) {
	three := func(more ...string) string {
		return lines(append([]string{"- [ ] T1 a", "- [ ] T2 b", "- [ ] T3 c"}, more...)...)
	}
	parallel := func(more ...string) string {
		return lines(append([]string{"- [ ] T1 [P] a", "- [ ] T2 [P] b", "- [ ] T3 [P] c", "## Order"}, more...)...)
	}
	cases := []graphCase{
		{name: "under a heading", graph: "1<1.1,3 1.1<3 2 3", file: lines("# P", "## Task 1: a", "**Depends on**: Task 3", "- [ ] b",
			"## Task 2: c", "Depends on: none", "## Task 3: d", "### Dependencies", "None")},
		{name: "under a section", graph: "1 2<1 3<1 4<3 5<2,4", file: lines("## Phase 1", "- [ ] a", "## Phase 2", "- [ ] b",
			"## Phase 3", "**Depends on:** Phase 1", "- [ ] c", "- [ ] d", "## Phase 4", "- [ ] e")},
		{name: "waves", graph: "1<1.1 1.1<2.1,2.2 2<2.1,2.2 2.1 2.2", doubts: []int{10},
			file: lines("- [ ] 1. a", "  - [ ] 1.1 b", "- [ ] 2. c", "  - [ ] 2.1 d", "  - [ ] 2.2 e", "## Graph", "```json", `{"waves": [`,
				`{"id": 0, "tasks": ["2.1", 2.2]},`, `{"id": 1, "tasks": ["1.1", "9.9"]}]}`, "```")},
		{name: "waves as lines", graph: "T1<T2,T3 T2 T3", file: three("## Order", "- **Wave 1**: T2, T3", "- **Wave 2**: T1")},
		{name: "a table", graph: "T1<T3 T2 T3<T2", doubts: []int{10},
			file: three("## Order", "| Task | Size | Depends on |", "|---|---|---|", "| T1 | 2 | T3 |", "| T2 | 1 | — |", "| T3 | 1 | T2 |", "| T9 | 1 | T1 |")},
		{name: "must complete before", graph: "T1<T2 T2<T3 T3", file: parallel("- T3 must complete before T2", "- Note: T2 must be done before T1.")},
		{name: "arrows", graph: "T1<T2 T2<T3 T3", file: parallel("T3 → T2 → T1")},
		{name: "a flowchart", graph: "T1<T3 T2<T3 T3", file: parallel("```mermaid", "graph TD", `X["T3: c"] --> T1 & T2`, "```")},
		{name: "an unclear sentence", graph: "T1 T2 T3", doubts: []int{5}, file: parallel("Leave T1 alone until T3 works.")},
		{name: "blocks", graph: "T1 T2<T1", file: lines("- [ ] T1 [P] a", "  - Blocks: T2", "- [ ] T2 [P] b")},
		{name: "words between ids", graph: "T1 T2<T1 T3<T2 T4<T1,T2", file: three("- [ ] T4 d (depends on T1 for the tables and T2 for rows, not T3)")},
		{name: "an id that may not belong", graph: "T1 T2<T1 T3<T2 T4<T1", doubts: []int{4}, file: three("- [ ] T4 d (depends on T1 as T2 does)")},
		{name: "by title", graph: "1 2<1 3<1", file: lines("- [ ] Buy tea", "- [ ] b", "- [ ] c", "  - Depends on: buy tea")},
		{name: "an amount", graph: "1 2<1", file: lines("- [ ] 1. a", "- [ ] 2. b (requires 1.5 GB)")},
		{name: "a child needs a later task", graph: "1<1.1,2 1.1<2 2", file: lines("- [ ] 1. a", "  - [ ] 1.1 b (after 2)", "- [ ] 2. c")},
	}
	for _, denial := range []string{"no longer depends on T3", "does not depend on T3", "isn't blocked by T3", "ya no depende de T3", "不再依赖 T3"} {
		cases = append(cases, graphCase{name: denial, graph: "T1 T2<T1 T3<T2 T4<T2", file: three("- [ ] T4 d (" + denial + ")")})
	}
	for _, label := range []string{"Depende de: T1 y T2", "**Dependências**: T1 e T2", "Abhängig von: T1 und T2", "Abhängigkeiten: t-1, T2",
		"Dépend de\u00a0: T1 et T2", "Prérequis : T1, T2", "依赖：T1、T2", "前置任务: T1 和 T2", "依存関係：T1、T2", "T1とT2に依存", "_Depends on T1, T2_"} {
		cases = append(cases, graphCase{name: label, graph: "T1 T2<T1 T3<T2 T4<T1,T2", file: three("- [ ] T4 d", "  - "+label)})
	}
	runGraphCases(t, cases)
}

func TestTextFindsItsPlace(t *testing.T) {
	doc := readOne(t, lines("---", "owner: kitchen", "---", "# Tea", "Serve by five.", "## Rules", "- No sugar.",
		"## Phase 1", "Use the back room.", "### Task 1: Brew", "**Files:** pot", "- [ ] Boil", "", "```make", "boil:", "\theat", "", "> done", "```",
		"- [ ] Steep", "", "Run: `wait 3m`", "", "**Acceptance criteria**:", "It is brown.", "## Phase 2", "### Task 2: Pour"))
	assert.Equal(t, "owner: kitchen\nServe by five.\n## Rules\n- No sugar.", doc.Constraints)
	assert.Equal(t, "**Files:** pot\n\nUse the back room.\n\nSection: Phase 1", stepOf(t, doc, "1").Details)
	assert.Equal(t, "It is brown.", stepOf(t, doc, "1").DoneWhen)
	assert.Equal(t, "```make\nboil:\n\theat\n\n> done\n```\n\nSection: Phase 1", stepOf(t, doc, "1.1").Details)
	assert.Equal(t, "Run: `wait 3m`\n\nSection: Phase 1", stepOf(t, doc, "1.2").Details)

	doc = readOne(t, lines("# P", "- [ ] Task 1: a", "## Task 1: Brew", "Gently.", "### Verification", "Hot."))
	assert.Equal(t, [2]string{"Task 1: Brew\nGently.", "Hot."}, [2]string{doc.Steps[0].Details, doc.Steps[0].DoneWhen})

	long := read(t, "# P\n"+strings.Repeat("Some words.\n", 30_000)+"- [ ] a")
	assert.Contains(t, long.Doubts[0], "Line 2 starts text for the whole plan of over")
}

func TestGoals(t *testing.T) {
	for file, want := range map[string]string{
		lines("## 1. Model", "- [ ] 1.1 a"):                          "add-colour",
		lines("## Setup", "- [ ] a", "## Notes"):                     "add-colour",
		lines("# Back", "- [ ] a", "# Front", "- [ ] b"):             "add-colour",
		lines("## Paint it", "### Setup", "- [ ] a"):                 "Paint it",
		lines("# Phase 2: Paint it", "- [ ] a"):                      "Phase 2: Paint it",
		lines("**Goal:** Paint it", "## Phase 1", "- [ ] a"):         "Paint it",
		lines("---", "title: Paint it", "---", "## 1. A", "- [ ] a"): "Paint it",
	} {
		read, err := Parse([]byte(file), Options{Path: "/changes/add-colour/tasks.md"})
		require.NoError(t, err)
		assert.Equal(t, want, read.Plans[0].Goal, file)
	}
}

package planfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

func TestStatusesInWordsAndSymbols(t *testing.T) {
	t.Parallel()
	for want, values := range map[string][]string{
		"1✓": {"Done", "Done (5/5)", "Done 3/21/2026", "✅",
			"✅ **Done** (May)", "`done`", "[x]", "Completed 2026-03-21", "shipped c1804ea",
			"done — see the log", "完了"},
		"1": {"Not\u00a0Started", "[ ]", "[ ] Done", "⬜ Complete", "❌", "-", "Pending review",
			"[Not Started|In Progress|Complete]"},
		"1▸": {"🚧", "In progress (50%)", "in-progress on a branch"},
		"1~": {"Won't do", "N/A", "Cancelled by the owner"},
		"1!": {"Deferred to v2", "⛔ Blocked (legal)"},
		// These are doubted.
		"1?": {"Done?", "Done (3/5)", "Done\u00a0in part", "Done, needs tests",
			"Done in part", "Complete by Friday", "Done (except the tests)", "90% complete", "✅ half of it",
			"~~Done~~", "🟣"},
	} {
		for _, value := range values {
			for _, file := range []string{
				lines("# P", "## Task 1: a", "**Status**: "+value),
				lines("# P", "## Task 1: a", "### Status", value),
				lines("# P", "| Task | Status |", "|-|-|", "| a | "+strings.ReplaceAll(value, "|", `\|`)+" |"),
			} {
				if strings.Contains(file, "\n[ ]") || strings.Contains(file, "\n[x]") || strings.Contains(file, "\n⬜") {
					continue // on a line of its own it is a task
				}
				found := read(t, file)
				assert.Equal(t, want, graph(found.Plans[0])+strings.Repeat("?", len(found.Doubts)), file)
			}
		}
	}
}

func TestWhoseStatusItIs(t *testing.T) {
	t.Parallel()
	runGraphCases(t, []graphCase{
		{name: "a task's is not its sprint's", graph: "API-1✓ API-2<API-1",
			file: lines("# P", "## Sprint 1", "### API-1: a", "Status: done", "### API-2: b", "Status: todo")},
		{name: "headings with only a status", graph: "1✓ 2<1",
			file: lines("# P", "## Sprint 1", "### Latch", "Status: done", "### Door", "Status: todo")},
		{name: "a lower heading's is doubted", graph: "1", doubts: []int{4},
			file: lines("# P", "## Sprint 1", "### Latch", "Status: done", "### Door", "Oil it.")},
		{name: "one that closes the task", graph: "1✓",
			file: lines("# P", "## Task 1: a", "### Files", "a.go", "", "**Status: Done**")},
		{name: "a table of phases", graph: "1✓ 2<1",
			file: lines("# P", "| Phase | Name | Status |", "|-|-|-|", "| 1 | x | ✅ |", "| 2 | y | Planned |",
				"## Phase 1: a", "## Phase 2: b")},
		{name: "two that disagree", graph: "T1", doubts: []int{4},
			file: lines("# P", "| ID | Status |", "|-|-|", "| T1 | done |", "## T1: a", "Status: todo")},
		{name: "words tick no box", graph: "1", doubts: []int{2}, file: lines("- [ ] a", "  - Status: done")},
		{name: "a section's", graph: "1✓ 2<1",
			file: lines("# P", "## Phase 1: x ✅", "### Task 1: a", "## Phase 2: y", "### Task 2: b")},
		{name: "within a heading", graph: "K-1✓ K-2<K-1",
			file: lines("# P", "## K-1: a ✅ Done — in May", "## K-2: Show ✅ icons")},
		{name: "the file's, in a section of its own", graph: "1✓",
			file: lines("# P", "## Status", "Done", "## Task 1: a")},
		{name: "the file's may be of a part", graph: "1", doubts: []int{2},
			file: lines("# P", "Status: Done (the design)", "## Task 1: a")},
		{name: "an ornament", graph: "1", file: lines("# P", "## ✅ Tasks", "### Task 1: a")},
		{name: "a done section with an open box", graph: "1✓ 2<1", doubts: []int{3},
			file: lines("# P", "## Phase 1", "Status: Complete", "- [x] a", "- [ ] b")},
		{name: "a section that is put off", graph: "1 2!<1",
			file: lines("# P", "## Phase 1", "- [ ] a", "## Phase 2", "Status: Deferred", "- [ ] b")},
		{name: "a phase that is put in is no part of the one before", graph: "1✓ 1.5<1",
			file: lines("# P", "## Phase 1: a ✅", "## Phase 1.5: b")},
		{name: "the front matter's", graph: "1✓ 2✓<1",
			file: lines("---", "title: P", "status: done", "---", "## Task 1: a", "## Task 2: b")},
		{name: "but not over an open box", graph: "1", doubts: []int{3},
			file: lines("---", "title: P", "status: done", "---", "## Description", "- [ ] a")},
		{name: "of nothing", graph: "1", doubts: []int{4}, file: lines("# P", "- [ ] a", "## Billing", "Status: todo")},
	})
}

func TestATicketIsOneTask(t *testing.T) {
	t.Parallel()
	ticket := lines("---", "title: Oil the gate", "status: done", "---", "## Description", "It squeaks.",
		"## Acceptance Criteria", "- [ ] It is quiet")
	doc := readOne(t, ticket)
	assert.Equal(t, [3]string{"Oil the gate", "1✓", "- It is quiet"},
		[3]string{doc.Goal, graph(doc), doc.Steps[0].DoneWhen})
	marked, err := SetMarks([]byte(ticket), 0, map[string]plan.Status{"1": plan.Pending})
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(ticket, "done", "todo", 1), string(marked.Data))

	doc = readOne(t, lines("---", "title: Oil the gate", "status: draft", "---", "## Description", "### Work",
		"- [ ] a", "- [ ] b"))
	assert.Equal(t, [2]string{"Oil the gate", "1 2<1"}, [2]string{doc.Goal, graph(doc)})
}

func TestAMarkInWordsKeepsTheFilesStyleAndItsTexts(t *testing.T) {
	t.Parallel()
	table := func(status string) string { return lines("| # | Task | Status |", "|-|-|-|", "| 1 | a |"+status+"|") }
	stage := func(status string) string { return lines("# P", "## Stage 1: a", "**Status**: "+status, "", "Text.") }
	const habit = "## Stage 2: b\n**Status**: ✅ Complete\n"
	summed := func(status string) string {
		return lines("# P", "| ID | Status |", "|-|-|", "| T1 | "+status+" |", "## T1: a", "Status: "+status)
	}
	for before, after := range map[string]string{
		stage("Not Started"):               stage("Done"),
		stage("⏳ **Pending**") + habit:     stage("✅ Complete") + habit,
		stage("In progress (50%)"):         stage("Done"),
		stage("Blocked (by legal)"):        stage("Done (by legal)"),
		table(" ⬜ "):                       table(" ✅ "),
		table("  "):                        table(" done "),
		table(" - "):                       table(" done "),
		table(" awaiting parts "):          table(" done "),
		summed("todo"):                     summed("done"),
		stage("Not Started\nAC:\n- [ ] b"): stage("Done\nAC:\n- [x] b"),
	} {
		id := read(t, before).Items[0][0].ID
		marked, err := SetMarks([]byte(before), 0, map[string]plan.Status{id: plan.Completed})
		require.NoError(t, err, before)
		assert.Equal(t, after, string(marked.Data))
		was, now := read(t, before), read(t, after)
		assert.Equal(t, plan.Completed, now.Plans[0].Steps[0].Status, after)
		assert.Equal(t, was.Items[0][0].Wording, now.Items[0][0].Wording, after)
		assert.Equal(t, was.Plans[0].Constraints, now.Plans[0].Constraints, after)
	}
	for _, file := range []string{table(" one half is in, the other waits "), lines("## Task 1: a"),
		"<task>\n<name>a</name>\n</task>"} {
		assert.False(t, read(t, file).Items[0][0].Markable, file)
	}
}

func TestSignsOfDoneAreReadOrDoubted(t *testing.T) {
	t.Parallel()
	runGraphCases(t, []graphCase{
		{name: "words in any script", graph: "1✓ 2✓<1 3<2",
			file: lines("# P", "## Fase 1: a — concluída", "## 阶段 2：b（已完成）", "## Fase 3: c")},
		{name: "a tick after the number", graph: "1✓ 2<1", file: lines("# P", "## Steps", "1. ✅ a", "2. b")},
		{name: "a section of finished work", graph: "1✓ 2<1",
			file: lines("# P", "## Completed steps", "### Step 1: a", "## Complete tasks", "### Step 2: b")},
		{name: "a tick that a remark takes back", graph: "1✓ 2<1 3<2", doubts: []int{3, 4},
			file: lines("# P", "## Step 1: a (new) ✅", "## Step 2: b (in progress) ✅", "## Step 3: c (partial) ✅")},
		{name: "beside an empty box", graph: "1 2<1 3<2 4<3", doubts: []int{1, 2},
			file: lines("- [ ] a ✅", "- [ ] b (done, in v2)", "- [ ] Complete the form", "- [ ] Show ✅ once it is done")},
		{name: "on a task's first line", graph: "1 2<1 3<2", doubts: []int{3, 5}, file: lines("# P", "## Phase 1: a",
			"- ✅ x", "## Phase 2: b", "Completed: 2030-01-02", "## Phase 3: c", "Success criteria:", "- ✅ y")},
	})
}

func TestOpenWorkThatIsNoStepIsDoubted(t *testing.T) {
	t.Parallel()
	runGraphCases(t, []graphCase{
		{name: "a row whose like are tasks", graph: "1.1✓ 1.2✓<1.1", doubts: []int{6},
			file: lines("# P", "| Release | Status | Aim |", "|-|-|-|", "| 1.1 | done | x |", "| 1.2 | done | y |",
				"| Some day | dreamt of | z |", "## 1.1: a", "## 1.2: b")},
		{name: "a list to come, where all else is done", graph: "1✓", doubts: []int{3},
			file: lines("# P", "- [x] a", "## Planned features", "- b", "## Notes", "- c")},
		{name: "the same, where work is left", graph: "1", file: lines("# P", "- [ ] a", "## Next steps", "- b")},
	})
}

package planfile

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

// markedFile writes a file of one format. The test has its own words for the statuses, and no part of the reader.
type markedFile struct {
	head, item, between, tail string
	words                     map[plan.Status]string
}

var inWords = map[plan.Status]string{
	plan.Pending: "todo", plan.InProgress: "in progress", plan.Completed: "done", plan.Skipped: "skipped",
	plan.Blocked: "blocked",
}

var markedFiles = map[string]markedFile{
	"boxes": {head: "# 茶 [ ]\n\n```\n- [ ] no task\n```\n", item: "- %[2]s T%[1]d Pour 🔥 [x]\n  - a[ ] note\n\n",
		words: map[plan.Status]string{plan.Pending: "[ ]", plan.InProgress: "[-]", plan.Completed: "[x]",
			plan.Skipped: "[skipped]"}},
	"bare boxes": {item: "%[2]s T%[1]d Pour\n",
		words: map[plan.Status]string{plan.Pending: "[ ]", plan.Blocked: "[blocked]", plan.Completed: "[x]",
			plan.Skipped: "[skipped]"}},
	"Task Master": {head: "```json\n{\"é\": {\"tasks\": [\n", between: ",\n", tail: "]}}\n```\n",
		item:  `{"details": "\"status\": \"pending\" 茶", "status" : %[2]s, "id": "T%[1]d", "title": "t"}`,
		words: map[plan.Status]string{plan.Pending: `"pending"`, plan.InProgress: `"in-progress"`, plan.Completed: `"done"`, plan.Skipped: `"cancelled"`}},
	"criteria": {head: "# Tea\n", item: "## T%[1]d: Pour\n**Acceptance criteria:**\n- %[2]s full\n- %[2]s hot\n",
		words: map[plan.Status]string{plan.Pending: "[ ]", plan.Completed: "[x]", plan.Skipped: "[skipped]"}},
	"Cursor": {head: "---\nname: 茶\ntodos:\n", item: "  - {content: 茶 pending, id: T%d, status: \"%s\"}\n", tail: "---\n- [x] no task\n",
		words: map[plan.Status]string{plan.Pending: "pending", plan.InProgress: "in_progress", plan.Completed: "completed", plan.Skipped: "cancelled"}},
	"table rows": {head: "| ID | Task | Status | Note |\n|-|-|-|-|\n", item: "| T%d | 茶 \\| done | %s | todo |\n",
		words: inWords},
	"boxes in a table": {head: "| Done | ID | Task |\n|-|-|-|\n", item: "| %[2]s | T%[1]d | Pour |\n",
		words: map[plan.Status]string{plan.Pending: "[ ]", plan.Completed: "[x]"}},
	"status lines": {head: "# Tea\n",
		item: "## T%d: Pour\nPriority: low | **Status**: %s (since May)\n", words: inWords},
	"status rows": {head: "# Tea\n",
		item: "## T%d: Pour\n| Field | Value |\n|-|-|\n| Status | `%s` |\n", words: inWords},
	"GSD": {item: "<task id=\"T%d\" status=\"%s\">\n<name>茶</name>\n</task>\n",
		words: map[plan.Status]string{plan.Pending: "todo", plan.Completed: "done", plan.Skipped: "cancelled"}},
	"features that pass": {head: "[", between: ",", tail: "]",
		item:  `{"id": "T%d", "description": "false", "passes": %s}`,
		words: map[plan.Status]string{plan.Pending: "false", plan.Completed: "true"}},
	"features with a status": {head: `{"features": [`, between: ",", tail: "]}",
		item: `{"id": "T%d", "name": "a", "status": %s}`,
		words: map[plan.Status]string{plan.Pending: `"pending"`,
			plan.InProgress: `"in_progress"`, plan.Completed: `"done"`}},
	"Ralph": {head: "{\"userStories\": [\n", between: ",\n", tail: "]}", item: "{\"id\": \"T%d\", \"title\": \"false 茶\", \"passes\":\n%s}",
		words: map[plan.Status]string{plan.Pending: "false", plan.Completed: "true", plan.Skipped: `"skipped"`}},
}

func (f markedFile) write(statuses []plan.Status) string {
	items := make([]string, len(statuses))
	for i, status := range statuses {
		items[i] = fmt.Sprintf(f.item, i, f.words[status])
	}
	return f.head + strings.Join(items, f.between) + f.tail
}

func (f markedFile) anyStatus(random *rand.Rand) plan.Status {
	for {
		status := []plan.Status{plan.Pending, plan.InProgress, plan.Completed, plan.Skipped, plan.Blocked}[random.IntN(5)]
		if f.words[status] != "" {
			return status
		}
	}
}

var savings = []func(string) string{
	func(s string) string { return s },
	func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	func(s string) string { return strings.Replace(s, "\n", "\r\r\n\uFEFF", 3) + "\x1a" },
	func(s string) string {
		return asUTF16(binary.LittleEndian, "\uFEFF"+strings.ReplaceAll(s, "\n", "\r\n"))
	},
	func(s string) string { return asUTF16(binary.BigEndian, "\uFEFF"+s) },
}

func TestMarksRoundTrip(t *testing.T) {
	for name, format := range markedFiles {
		random := rand.New(rand.NewPCG(15, 1))
		for range 100 {
			var before, after []plan.Status
			wanted := map[string]plan.Status{}
			for i := range 1 + random.IntN(8) {
				status := format.anyStatus(random)
				if before = append(before, status); random.IntN(2) == 0 {
					status = format.anyStatus(random)
					wanted[fmt.Sprint("T", i)] = status
				}
				after = append(after, status)
			}
			save := savings[random.IntN(len(savings))]
			marked, err := SetMarks([]byte(save(format.write(before))), 0, wanted)
			require.NoError(t, err, name)
			marked.Boxes = nil
			require.Equal(t, Marked{Data: []byte(save(format.write(after))), Marks: after}, marked, name)
			unmarked := read(t, save(format.write(before)))
			for i, it := range read(t, string(marked.Data)).Items[0] {
				require.Equal(t, after[i], it.Mark, name)
				require.Equal(t, unmarked.Items[0][i].Wording, it.Wording, "%s: a mark rewords nothing", name)
			}
		}
	}
}

func TestMarksInOddPlaces(t *testing.T) {
	done := map[string]plan.Status{"1": plan.Completed}
	for before, after := range map[string]string{
		"- [] a\n- [X] b":  "- [X] a\n- [X] b",
		"> 1. **[WIP]** a": "> 1. **[x]** a",
		"---\ntodos:\n- content: a\n  status: pending # so far\n---": "---\ntodos:\n- content: a\n  status: completed # so far\n---",
		"---\nid: 1\ntitle: a\nstatus: To Do\nassignee: []\n---":     "---\nid: 1\ntitle: a\nstatus: Done\nassignee: []\n---",
		"- [ ]* a":                           "- [x]* a",
		"### [ ] a":                          "### [x] a",
		"- [✔️] a":                           "- [✔️] a",
		"\x1b[1m- [ ] a\x1b[0m":              "\x1b[1m- [x] a\x1b[0m",
		`{"tasks":[{"id":1,"title":"a"}]}`:   `{"tasks":[{"status": "done","id":1,"title":"a"}]}`,
		`{"tasks":[{"id":1,"status":null}]}`: `{"tasks":[{"id":1,"status":"done"}]}`,
	} {
		marked, err := SetMarks([]byte(before), 0, done)
		require.NoError(t, err, before)
		assert.Equal(t, after, string(marked.Data))
	}
	marked, err := SetMarks([]byte(`{"a":{"tasks":[]},"b":`+tasks(`1,"status":""`)+`,"c":`+tasks(`1,"status":""`)+`}`), 1, done)
	require.NoError(t, err)
	assert.Contains(t, string(marked.Data), `"b":`+tasks(`1,"status":""`)+`,"c":`+tasks(`1,"status":"done"`))
}

func TestAStatusThatCannotBeShownIsReported(t *testing.T) {
	for file, shown := range map[string]plan.Status{"- [ ] ~~a~~": plan.Skipped, issue("1", "closed"): plan.Completed} {
		marked, err := SetMarks([]byte(file), 0, map[string]plan.Status{"1": plan.Pending})
		require.NoError(t, err)
		want := Marked{Data: []byte(file), Unmarked: []string{"1"}, Marks: []plan.Status{shown}, Boxes: map[string]Box{}}
		assert.Equal(t, want, marked)
	}
}

func TestMarksAreRefusedForAFileInFlux(t *testing.T) {
	for file, want := range map[string]string{
		"":                                 "empty",
		"- [ ] a\n":                        `no step "2"`,
		"- [ ] a\n- [ ] b\n- [":            "line 3: the file ends inside a checkbox",
		"- [ ] a\n- [ ] b\n>>>>>>> topic":  "line 3: the file has an unresolved merge conflict",
		"- [ ] a\n- [ ] b\n```\n<<<<<<< x": "line 4: the file has an unresolved merge conflict",
		"---\ntodos:\n- a\n- b":            "never closed",
		tasks(`1`, `2`)[:45]:               "not valid JSON",
	} {
		_, err := SetMarks([]byte(file), 0, map[string]plan.Status{"2": plan.Completed})
		assert.ErrorContains(t, err, want)
	}
}

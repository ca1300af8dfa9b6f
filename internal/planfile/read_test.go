package planfile

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/planfile/draft"
)

var samples = map[draft.Format]string{
	draft.FormatMarkdown: lines("---", "kind: tasks", "---", "# 茶を淹れる", "## Phase 1", "- [x] T1 Вскипятить воду 🔥", "  - **AC**: it boils",
		"- [ ] T2 [P] Warm the pot", "  - Rinse it", "    - twice", "  - [ ] Empty it", "- [ ] T3 [P] Weigh", "  the leaves",
		"## Phase 2", "- [ ] T4 Pour (depends on T2)", "  - Keep it hot."),
	draft.FormatTaskMaster: lines(`{"tasks": [`, `  {"id": 1, "title": "茶 🔥", "status": "done"},`,
		`  {"id": 2, "title": "Pour", "dependencies": [1], "subtasks": [{"id": 1, "title": "Lift"}]}`, `]}`),
	draft.FormatBeads:      lines(issue("茶-1", "closed"), issue("茶-2", "open", "blocks:茶-1")),
	draft.FormatCreatePlan: lines(`{"goal": "茶",`, `  "steps": ["Boil", {"title": "Pour", "done_when": "full"}]}`),
	draft.FormatExport: lines(`{"plan_id": "p", "goal": "茶", "revision": 2, "steps": [`,
		`  {"id": "a", "title": "Boil", "status": "completed", "depends_on": [], "result": "hot", "output": {"c": 100}},`,
		`  {"id": "b", "title": "Pour", "status": "pending", "depends_on": ["a"]}]}`),
}

func asUTF16(order binary.AppendByteOrder, text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func TestSpellingsGiveTheSamePlan(t *testing.T) {
	replacing := func(old, with string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, old, with) }
	}
	spellings := map[string]func(string) string{
		"BOM":             func(s string) string { return "\uFEFF" + s },
		"UTF-16LE":        func(s string) string { return asUTF16(binary.LittleEndian, "\uFEFF"+s) },
		"UTF-16BE":        func(s string) string { return asUTF16(binary.BigEndian, "\uFEFF"+s) },
		"no last newline": strings.TrimSpace,
		"blank first":     func(s string) string { return "\n\n" + s },
		"CRLF":            replacing("\n", "\r\n"),
		"CR":              replacing("\n", "\r"),
		"blank lines":     replacing("\n", "\n\n"),
		"trailing spaces": replacing("\n", "  \n"),
		"tabs":            replacing("  ", "\t"),
		"four spaces":     replacing("  ", "    "),
		"tab after dash":  replacing("- ", "-\t"),
		"stars":           replacing("- ", "* "),
		"capital X":       replacing("[x]", "[X]"),
	}
	for format, sample := range samples {
		want := read(t, sample)
		assert.Equal(t, format, want.Format)
		assert.Empty(t, want.Repairs)
		for name, respell := range spellings {
			assert.Equal(t, want, read(t, respell(sample)), "%s, %s", format, name)
		}
	}
}

func TestPastedTextGivesTheSamePlan(t *testing.T) {
	for format, sample := range samples {
		pasted := "```json\n" + sample + "```\n"
		if format == draft.FormatMarkdown {
			pasted = "\x1b[1;32m" + strings.ReplaceAll(sample, "\n", "\x1b[0m\n\x1b[32m")
		}
		assert.Equal(t, read(t, sample), read(t, pasted), format)
	}
}

func TestAnUnknownStatusIsPendingWithAWarning(t *testing.T) {
	file := read(t, `{"v2": {"tasks": [{"id": 1, "title": "a", "status": "deferred"}, {"id": 2, "title": "b", "status": "erledigt"},
		{"id": 3, "title": "c", "status": "erledigt"}, {"id": 4, "title": "d", "status": "✅"}]}}`)
	assert.Equal(t, "1! 2 3 4", graph(file.Plans[0]))
	assert.Equal(t, []string{
		`In tag "v2", step "2" has the unknown status "erledigt" (2 steps in all), which is read as pending.`,
		`In tag "v2", step "4" has the unknown status "✅" (1 step in all), which is read as pending.`,
	}, file.Notes)

	file = read(t, lines("- [x] a", "- [!] b", "- [ ] c", "  - [1] a citation", "  - [?](help.md)"))
	assert.Equal(t, "1✓ 2<1 3<2", graph(file.Plans[0]))
	assert.Equal(t, "Original status: [!]", file.Plans[0].Steps[1].Details)
	assert.Equal(t, []string{`Step "2" has the unknown status "[!]" (1 step in all), which is read as pending.`}, file.Notes)
}

func TestUnreadableFilesNameTheLineAndTheCause(t *testing.T) {
	good := issue("a", "open")
	for file, want := range map[string]string{
		" \n":                                  "line 1: the file is empty",
		"# Notes\nNothing to do.":              "line 1: found no plan",
		`{"name": "x"}`:                        "line 1: found no plan",
		`{"tasks": []}`:                        "line 1: found no plan: the file has no tasks",
		"- [ ] a\n- [ ] caf\xe9":               "line 2: this is not UTF-8 text; save the file as UTF-8",
		"PK\x03\x04\x00\x00":                   "line 1: this is not UTF-8 text",
		"-\x00 \x00[\x00":                      "save the file as UTF-8", // UTF-16 with no mark
		"\xff\xfe\x00\x00-\x00\x00\x00":        "save the file as UTF-8", // UTF-32
		"- [ ] a\n\n```\n- [ ] b":              "line 3: this code block is never closed",
		"- [ ] a\n<!--\n- [ ] b":               "line 2: this comment is never closed",
		"- [ ] a\n<<<<<<< HEAD\n- [ ] b":       "line 2: the file has an unresolved merge conflict",
		"{\"tasks\": [\n{\"id\": 1},\n]}":      "line 2: not valid JSON: remove the comma before ']'",
		"{\"tasks\": [\n{\"id\": 1}\n{}]}":     "line 3: not valid JSON: '{' does not belong here",
		"{\"tasks\": [\n{\"id\": 1":            "line 2: not valid JSON: it ends before",
		"{\"tasks\": [\n{\"id\": tr":           "line 2: not valid JSON: it ends before",
		"{\"tasks\": [\n{\"title\": \"a\n\"}]": "line 2: not valid JSON: a string is not closed",
		"{\"tasks\": [\n\"C:\\dir\"]}":         "line 2: not valid JSON: a backslash",
		"\n```json\n{\"tasks\": [\n7]}\n```":   "line 4: a task must be an object",
		"```\n- [ ] a\n```":                    "outside a code block",
		"// mine\n{\"tasks\": []}":             "line 1: not valid JSON: comments",
		"{\n\"tasks\": 3}":                     `line 2: "tasks" must be a list`,
		"{\"tasks\": [\n{},\n7]}":              "line 3: a task must be an object",
		lines(good, "", `{"id": "b"`, good):    "line 3: not valid JSON: it ends before",
		lines(`{"id": "b"`, good, good):        "line 1: not valid JSON: it ends before",
		lines(good, "<<<<<<< HEAD", good):      "line 2: not valid JSON: it has an unresolved merge conflict",
		lines(good, `{"level": "info"}`):       "line 2: this is not a beads issue",

		`{"goal": "g", "steps": [` + "\n" + `"a",` + "\n" + `{"title": "b", "dependson": []}]}`:    `line 3, steps[1].dependson: There is no such field. Did you mean "depends_on"?`,
		`{"goal": "g", "state": "active", "steps": [` + "\n" + `{"title": "b", "dependson": []}]}`: `line 2: a plan has no field "dependson". Did you mean "depends_on"?`,
		`{"goal": "g", "steps": [` + "\n" + `{"title": "b", "status": "nearly"}]}`:                 `line 2: "nearly" is not a status`,
		`{"goal": "g", "steps": [],` + "\n" + `"revision": "two"}`:                                 `line 2: "revision" has a value of the wrong type or form; it must be a whole number`,
		`{"goal": "g", "state": "active",` + "\n" + `"created": "2026-01-31 09:30"}`:               `line 2: "created" has a value of the wrong type or form; it must be a time such as`,
		`{"goal": "g", "steps": ["a"],` + "\n" + `"revision": 2000000000}`:                         `line 2, revision: It must be at most`,
		`{"state": "active", "steps": ["a"],` + "\n" + `"goal": " "}`:                              `line 2, goal: It is required`,
		tasks(`7,"details":"` + strings.Repeat("a", 300<<10) + `"`):                                `too_large at step "7", details`,

		strings.Repeat(`{"a":`, 20000):                                  "line 1: not valid JSON: it is nested too deeply",
		strings.Repeat("- [ ] a\n", 5001):                               "line 5001: a plan holds at most 5000 steps",
		strings.Repeat("# A\n"+strings.Repeat("- [ ] [P] a\n", 600), 2): "more than 250000 dependencies",
	} {
		_, err := Read(strings.NewReader(file), Options{})
		assert.ErrorContains(t, err, want, draft.Shorten(file, 60))
	}
}

func TestAMassOfTinyValuesIsRefusedBeforeItFillsTheMemory(t *testing.T) {
	_, err := Read(strings.NewReader(`{"points":[`+strings.Repeat("[],", maxTokens/2+1)+`[]]}`), Options{})
	assert.ErrorContains(t, err, "names and values (too_large)")
	assert.False(t, tooManyTokens([]byte(`{"text":"`+strings.Repeat(",", maxTokens+1)+`"}`)))
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestReadStopsAtTheSizeLimit(t *testing.T) {
	source := &endless{}
	_, err := Read(source, Options{})
	require.ErrorContains(t, err, "larger than 32 MiB")
	assert.Equal(t, MaxFileBytes+1, source.read)
}

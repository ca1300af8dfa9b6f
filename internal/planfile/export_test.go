package planfile

import (
	"bytes"
	"encoding/json"
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/plan"
)

// markup is text that would do something, if an export let it.
var markup = []string{
	`<script>alert(1)</script>`, `<img src=x onerror=alert(1)>`, `<!-- open`, `&lt;b&gt; &#60;`,
	`[click](https://example.com)`, `![](https://example.com/a.png)`, `<https://example.com>`, "x\n\n[a]: https://example.com\n\n[a]",
	`https://example.com www.example.com a@example.com`, `*a* _b_ __c__ ~~d~~ $e$ ` + "`f`", `ends in \`, `ends in #`,
	"a\n- [x] forged\n# heading\n1. one\n---\n===\n> quote", "a\n\n    indented\n```\nfence", "a | b\n--|--\n1 | 2", "a\n:-:\nb",
	`"] --> evil["`, `x"]; click s1 "javascript:alert(1)"`, `%%{init: {"securityLevel": "loose"}}%%`, `#quot; #60;`,
	`fa:fa-car direction LR end`, "ﬂ°°60¶ß",
}

var terminalCodes = []string{"a\x1b[2Jb", "a\x1b]8;;https://example.com\x07b", "a\u009b31mb", "a\rb\x7f", "a\u202eb"}

func planOf(text string) *plan.Document {
	return &plan.Document{ID: "p", State: "active", Goal: text, Constraints: text, Answer: text, Steps: []plan.DocumentStep{
		{ID: "a", Status: plan.Completed, DependsOn: []string{},
			Spec: plan.Spec{Title: text, Details: text, DoneWhen: text, Tools: []string{text}},
			Work: plan.Work{Result: text, Evidence: text, Failures: []plan.Failure{{Result: text}}}},
		{ID: strings.Join(strings.Fields(text), " "), Status: plan.Pending, DependsOn: []string{"a"}, Spec: plan.Spec{Title: "Second"}},
	}}
}

func render(t testing.TB, markdown string) string {
	var out bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	require.NoError(t, renderer.Convert([]byte(markdown), &out))
	return out.String()
}

var tagPattern = regexp.MustCompile(`</?(\w+|!--)[^>]*>`)

// requireOnlyOurMarkup renders an export with a real renderer, raw HTML allowed.
func requireOnlyOurMarkup(t testing.TB, doc *plan.Document) string {
	page := render(t, export.Markdown(doc))
	for _, tag := range tagPattern.FindAllStringSubmatch(page, -1) {
		require.Contains(t, []string{"h1", "h2", "p", "ul", "li", "input", "strong", "blockquote", "br"}, tag[1], page)
	}
	require.Equal(t, len(doc.Steps), strings.Count(page, "<input"), page)
	require.Equal(t, 1, strings.Count(page, "<h1"), page)
	require.Equal(t, 1+len(doc.Steps), strings.Count(page, "<ul"), page)
	return html.UnescapeString(tagPattern.ReplaceAllString(page, ""))
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	words := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for _, text := range markup {
		shown := requireOnlyOurMarkup(t, planOf(text))
		assert.Equal(t, 11, strings.Count(words(shown), words(text)), shown)
	}
}

func TestMermaidKeepsTextAsText(t *testing.T) {
	node := regexp.MustCompile(`^  s1\["✓ a · ((?:[\pL\d .,'/?+-]|#\d+;)+)"\]$`)
	code := regexp.MustCompile(`#\d+;`)
	for _, text := range markup {
		chart := strings.Split(export.Mermaid(planOf(text)), "\n")
		require.Len(t, chart, 9)
		label := node.FindStringSubmatch(chart[1])
		require.NotNil(t, label, chart[1])
		assert.NotContains(t, label[1], "direction LR")
		assert.Equal(t, strings.Join(strings.Fields(text), " "), code.ReplaceAllStringFunc(label[1], func(s string) string {
			n, _ := strconv.Atoi(s[1 : len(s)-1])
			return string(rune(n))
		}))
	}
}

func TestNoExportDrivesTheTerminal(t *testing.T) {
	for _, text := range terminalCodes {
		doc := planOf(text)
		asJSON, err := export.JSON(doc)
		require.NoError(t, err)
		for _, export := range []string{asJSON, export.Markdown(doc), export.Mermaid(doc)} {
			assert.False(t, strings.ContainsFunc(export, func(r rune) bool {
				return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
			}), "%q", export)
		}
		var back plan.Document
		require.NoError(t, json.Unmarshal([]byte(asJSON), &back))
		assert.Equal(t, doc, &back)
	}
}

func teaPlan() *plan.Document {
	return &plan.Document{ID: "p1", Goal: "Make tea", State: "needs_replan", Revision: 2, Steps: []plan.DocumentStep{
		{ID: "boil", Status: plan.Completed, DependsOn: []string{}, Spec: plan.Spec{Title: "Boil water", DoneWhen: "It is at 100 °C"},
			Work: plan.Work{Result: "Boiled\n  in the big_kettle\n\n- twice", Evidence: "It whistled"}},
		{ID: "milk, *or* not", Status: plan.Skipped, DependsOn: []string{"boil"}, Spec: plan.Spec{Title: "Add <milk>"}},
		{ID: "end", Status: plan.Blocked, DependsOn: []string{"boil"}, Spec: plan.Spec{Title: "Pour", Details: "Depends on: the pot"}},
	}}
}

func TestMarkdown(t *testing.T) {
	assert.Equal(t, lines(
		"# Make tea", "", "planstep plan p1 · needs replan · revision 2 · 1 done, 1 to do, 1 skipped",
		"", "## Steps", "",
		"- [x] **boil** Boil water", "  - Depends on: none", "  - Done when: It is at 100 °C",
		"  - Result:", "    > Boiled  ", "    > \u00a0\u00a0in the big_kettle", "    >", `    > \- twice`, "  - Evidence: It whistled",
		`- [ ] **milk, \*or\* not** ~~Add &lt;milk&gt;~~`, "  - Status: skipped", "  - Depends on: **boil**",
		"- [ ] **end** Pour", "  - Status: blocked", "  - Depends on: **boil**", "  - Details: Depends on: the pot",
	), export.Markdown(teaPlan()))
}

func TestMarkdownExportReadsBack(t *testing.T) {
	want := teaPlan()
	got := readOne(t, export.Markdown(want))
	assert.Equal(t, want.Goal, got.Goal)
	assert.Equal(t, graph(want), graph(got))
	for i, step := range want.Steps {
		assert.Equal(t, step.Spec, got.Steps[i].Spec)
	}
	assert.Equal(t, want.Steps[0].Work, got.Steps[0].Work)

	for _, text := range markup {
		got := readOne(t, export.Markdown(planOf(text)))
		require.Len(t, got.Steps, 2)
		assert.Equal(t, text, got.Steps[0].Result)
	}
}

func TestMarkdownExportReadsBackWithApprovalGatesAndNoVerifiedMark(t *testing.T) {
	doc := teaPlan()
	doc.Steps[0].Verified, doc.Steps[1].Approval, doc.Steps[2].HoldReason = true, true, "Its check was removed."
	file := read(t, export.Markdown(doc))
	steps := file.Plans[0].Steps
	assert.Equal(t, teaPlan().Steps[0], steps[0])
	assert.True(t, steps[1].Approval)
	assert.True(t, steps[2].Approval)
	require.Len(t, file.Notes, 1)
	assert.Contains(t, file.Notes[0], "A JSON export keeps them")
}

func TestMermaid(t *testing.T) {
	chart := export.Mermaid(teaPlan())
	assert.True(t, strings.HasPrefix(chart, lines("flowchart TD",
		`  s1["✓ boil · Boil water"]`, `  s2["– milk, #42;or#42; not · Add #60;milk#62;"]`, `  s3["✗ end · Pour"]`,
		"  s1 --> s2", "  s1 --> s3")), chart)
	assert.Contains(t, chart, "  class s3 blocked\n")
}

package planfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/planfile/draft"
)

// issue writes a line of issues.jsonl. Each link is "type:id".
func issue(id, status string, links ...string) string {
	for i, link := range links {
		kind, target, _ := strings.Cut(link, ":")
		links[i] = fmt.Sprintf(`{"issue_id":%q,"depends_on_id":%q,"type":%q}`, id, target, kind)
	}
	return fmt.Sprintf(`{"id":%q,"title":"t","status":%q,"issue_type":"task","dependencies":[%s]}`, id, status,
		strings.Join(links, ","))
}

func TestBeadsGraph(t *testing.T) {
	runGraphCases(t, []graphCase{
		{name: "one issue", file: issue("a", "open"), graph: "a"},
		{name: "a list", file: "[" + issue("a", "closed") + "," + issue("b", "open", "blocks:a") + "]",
			graph: "a✓ b<a"},
		{name: "a list without types", graph: "a b<a", file: `[{"id":"a","title":"t"},
			{"id":"b","title":"t","dependencies":[{"depends_on_id":"a","type":"blocks"}]}]`},
		{name: "only some links hold work back", graph: "a b<a c d", file: lines(issue("a", "open"), "",
			issue("b", "open", "blocks:a"), issue("c", "open", "related:a", "discovered-from:gone"),
			issue("d", "open", "waits-for:c"))},
		{name: "children by link and by number", graph: "c<x e<c,e.1,x e.1<x x",
			file: lines(issue("c", "open", "parent-child:e"), issue("e", "open", "blocks:x"), issue("e.1", "open"),
				issue("x", "open"))},
		{name: "waits-for means the children", graph: "w<e.1,c e<c,e.1 e.1 c",
			file: lines(issue("w", "open", "waits-for:e"),
				issue("e", "open"), issue("e.1", "open"), issue("c", "open", "parent-child:e"))},
		{name: "or any of them", graph: "w<e.2 e<e.1,e.2 e.1 e.2✓", file: lines(
			`{"id":"w","title":"t","dependencies":[{"depends_on_id":"e","type":"waits-for",`+
				`"metadata":"{\"gate\":\"any-children\"}"}]}`,
			issue("e", "open"), issue("e.1", "open"), issue("e.2", "closed"))},
		{name: "notes and messages are no work", graph: "a! b! c! d", file: lines(issue("a", "pinned"),
			`{"id":"b","title":"t","status":"open","pinned":true}`,
			`{"id":"c","title":"t","status":"open","issue_type":"message"}`,
			`{"id":"d","title":"t","status":"open","pinned":false}`)},
		{name: "a deleted issue", graph: "a~ b▸", file: lines(issue("a", "tombstone"), issue("b", "in_progress"))},
		{name: "parents of each other", graph: "a b<a", repairs: []string{"its own ancestor"},
			file: lines(issue("a", "open", "parent-child:b"), issue("b", "open", "parent-child:a"))},
		{name: "a missing parent", graph: "a", repairs: []string{`is a child of "gone"`},
			file: issue("a", "open", "parent-child:gone")},
	})
}

func TestBeadsTexts(t *testing.T) {
	file := read(t, lines(`{"_type":"memory","key":"k","value":"v"}`,
		`{"id":"tea-shop-4f","title":"Brew","description":"Green.","design":"A pot.","acceptance_criteria":"It is hot.",`+
			`"status":"closed","close_reason":"Brewed.","priority":0,"labels":["a","b"],"comments":[{"text":"Not boiling."}],`+
			`"dependencies":[{"depends_on_id":"tea-shop-9","type":"related"}]}`))
	assert.Equal(t, draft.FormatBeads, file.Format)
	assert.Equal(t, []string{"Records that are not issues were left out: 1."}, file.Notes)
	assert.Equal(t, "Issues of tea-shop", file.Plans[0].Goal)
	step := file.Plans[0].Steps[0]
	assert.Equal(t, "Green.\n\nDesign: A pot.\n\nComments: Not boiling.\n\nPriority: 0\n\nLabels: a, b\n\nLinks: related tea-shop-9", step.Details)
	assert.Equal(t, "It is hot.", step.DoneWhen)
	assert.Equal(t, "Brewed.", step.Result)
}

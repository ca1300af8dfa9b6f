package export

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/steptree"
	"github.com/planstep/planstep/plan"
)

// maxLabel keeps a node small enough to read in a diagram.
const maxLabel = 120

var mermaidLooks = []struct {
	status      plan.Status
	sign, style string
}{
	{plan.Pending, "○", "fill:#f6f8fa,stroke:#6e7781,color:#1f2328"},
	{plan.InProgress, "▸", "fill:#ddf4ff,stroke:#0969da,color:#1f2328"},
	{plan.Completed, "✓", "fill:#dafbe1,stroke:#1a7f37,color:#1f2328"},
	{plan.Blocked, "✗", "fill:#ffebe9,stroke:#cf222e,color:#1f2328"},
	{plan.NeedsApproval, "?", "fill:#fff8c5,stroke:#9a6700,color:#1f2328"},
	{plan.NeedsInput, "?", "fill:#fff8c5,stroke:#9a6700,color:#1f2328"},
	{plan.Skipped, "–", "fill:#f6f8fa,stroke:#6e7781,color:#59636e,stroke-dasharray:4"},
}

// Mermaid writes a plan's graph as a flowchart, with an arrow from each
// prerequisite to the step that waits for it.
func Mermaid(doc *plan.Document) string {
	signs := map[plan.Status]string{}
	for _, look := range mermaidLooks {
		signs[look.status] = look.sign
	}
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	// A step's id may be any text, "end" included, so nodes get names of their own.
	nodes := map[string]string{}
	byStatus := map[plan.Status][]string{}
	for i, step := range doc.Steps {
		node := fmt.Sprintf("s%d", i+1)
		nodes[step.ID], byStatus[step.Status] = node, append(byStatus[step.Status], node)
	}
	// A parent is a frame round its children, with its own node after them.
	frame := func(row *steptree.Row) string { return "in_" + nodes[row.ID] }
	var draw func(rows []*steptree.Row)
	draw = func(rows []*steptree.Row) {
		for _, row := range rows {
			margin, label := strings.Repeat("  ", row.Depth+1), mermaidText(row.ID)+" · "+mermaidText(row.Title)
			node := fmt.Sprintf("%s[\"%s %s\"]\n", nodes[row.ID], signs[row.Status], label)
			if row.Children == nil {
				out.WriteString(margin + node)
				continue
			}
			fmt.Fprintf(&out, "%ssubgraph %s[\"%s\"]\n", margin, frame(row), label)
			draw(row.Children)
			fmt.Fprintf(&out, "%s  %s%[1]send\n", margin, node)
		}
	}
	draw(steptree.Roots(doc.Steps))
	for _, row := range steptree.Rows(doc.Steps) {
		start := nodes[row.ID]
		if row.Children != nil {
			start = frame(row)
		}
		for _, id := range row.Prerequisites() {
			fmt.Fprintf(&out, "  %s --> %s\n", nodes[id], start)
		}
		for _, id := range lastChildren(row) {
			fmt.Fprintf(&out, "  %s --> %s\n", nodes[id], nodes[row.ID])
		}
	}
	for _, look := range mermaidLooks {
		if members := byStatus[look.status]; len(members) > 0 {
			fmt.Fprintf(&out, "  classDef %s %s\n  class %s %[1]s\n", look.status, look.style,
				strings.Join(members, ","))
		}
	}
	return out.String()
}

// lastChildren returns the ids of the children that no sibling waits for, and that are not skipped.
func lastChildren(parent *steptree.Row) (ids []string) {
	awaited := map[string]bool{}
	for _, child := range parent.Children {
		for _, id := range child.DependsOn {
			awaited[id] = awaited[id] || child.Status != plan.Skipped
		}
	}
	for _, child := range parent.Children {
		if !awaited[child.ID] && child.Status != plan.Skipped {
			ids = append(ids, child.ID)
		}
	}
	return ids
}

// mermaidText lets through only what is known to mean nothing in a label, and
// writes the rest as Mermaid's character codes.
func mermaidText(s string) string {
	var out strings.Builder
	for _, r := range draft.Shorten(text.Line(s), maxLabel) {
		plain := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,'/?-+", r) ||
			r > unicode.MaxLatin1 && !unicode.IsSpace(r)
		// Mermaid reads "direction TB" as a statement even inside quotes, and
		// uses the ligature ﬂ to mark its own codes.
		if plain && r != 'ﬂ' && (r != ' ' || !strings.HasSuffix(out.String(), "direction")) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

package planfile

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/sys/text"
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
		fmt.Fprintf(&out, "  %s[\"%s %s · %s\"]\n", node, signs[step.Status], mermaidText(step.ID), mermaidText(step.Title))
	}
	for _, step := range doc.Steps {
		for _, id := range step.DependsOn {
			fmt.Fprintf(&out, "  %s --> %s\n", nodes[id], nodes[step.ID])
		}
	}
	for _, look := range mermaidLooks {
		if members := byStatus[look.status]; len(members) > 0 {
			fmt.Fprintf(&out, "  classDef %s %s\n  class %s %[1]s\n", look.status, look.style, strings.Join(members, ","))
		}
	}
	return out.String()
}

// mermaidText lets through only what is known to mean nothing in a label, and
// writes the rest as Mermaid's character codes.
func mermaidText(s string) string {
	var out strings.Builder
	for _, r := range shorten(text.Line(s), maxLabel) {
		plain := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,'/?-+", r) || r > unicode.MaxLatin1 && !unicode.IsSpace(r)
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

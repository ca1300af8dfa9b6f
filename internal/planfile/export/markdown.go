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

// The words that the reader of an export goes by.
const (
	Byline         = "planstep plan "
	FieldStatus    = "Status"
	FieldDependsOn = "Depends on"
	FieldChecks    = "Checks"
	FieldProgress  = "Progress"
	FieldResult    = "Result"
	FieldEvidence  = "Evidence"
	FieldQuestion  = "Question"
	FieldDodged    = "Skipped though"
	FieldVerified  = "Verified"
)

// Markdown writes a plan as a checklist. Whatever its texts hold, they render
// as that text: never as HTML, a link, an image or another checkbox.
func Markdown(doc *plan.Document) string {
	var out strings.Builder
	out.WriteString(markdownTitle(doc.Goal) + markdownByline(doc))
	writeSection(&out, "Constraints", doc.Constraints)
	out.WriteString(stepsHeading)
	for _, row := range steptree.Rows(doc.Steps) {
		out.WriteString(markdownItem(row))
	}
	writeSection(&out, "Answer", doc.Answer)
	return out.String()
}

const stepsHeading = "\n## Steps\n\n"

func markdownTitle(goal string) string { return "# " + markdownLine(goal) + "\n" }

func markdownByline(doc *plan.Document) string {
	count := map[plan.Status]int{}
	for _, step := range doc.Steps {
		count[step.Status]++
	}
	progress := plan.ProgressText(count[plan.Completed], len(doc.Steps)-count[plan.Skipped], count[plan.Skipped])
	return fmt.Sprintf("\n%s%s · %s · revision %d · %s\n",
		Byline, markdownLine(doc.ID), markdownLine(spaced(doc.State)), doc.Revision, progress)
}

// markdownItem writes a step at its depth in the tree.
func markdownItem(row *steptree.Row) string {
	var item, indented strings.Builder
	writeStep(&item, *row.DocumentStep)
	for line := range strings.Lines(item.String()) {
		indented.WriteString(strings.Repeat("  ", row.Depth) + line)
	}
	return indented.String()
}

func writeSection(out *strings.Builder, heading, s string) {
	if strings.TrimSpace(s) != "" {
		fmt.Fprintf(out, "\n## %s\n\n%s", heading, markdownQuote(s, ""))
	}
}

func writeStep(out *strings.Builder, step plan.DocumentStep) {
	mark, title := " ", markdownLine(step.Title)
	switch step.Status {
	case plan.Completed:
		mark = "x"
	case plan.Skipped:
		title = "~~" + title + "~~"
	}
	fmt.Fprintf(out, "- [%s] **%s** %s\n", mark, markdownLine(step.ID), title)
	if step.Status != plan.Pending && step.Status != plan.Completed {
		writeField(out, FieldStatus, spaced(step.Status))
	}
	prerequisites := "none"
	if len(step.DependsOn) > 0 {
		ids := make([]string, len(step.DependsOn))
		for i, id := range step.DependsOn {
			ids[i] = "**" + markdownLine(id) + "**"
		}
		prerequisites = strings.Join(ids, ", ")
	}
	fmt.Fprintf(out, "  - %s: %s\n", FieldDependsOn, prerequisites)
	// A hold that the plan's rules added must come back as a gate.
	step.Approval = step.Approval || step.HoldReason != ""
	for _, field := range plan.Fields() {
		if field.Label == FieldChecks {
			writeChecks(out, step.Checks)
		} else if field.Name != "title" {
			writeField(out, field.Label, field.Text(step.Spec))
		}
	}
	for _, note := range step.Notes {
		writeField(out, FieldProgress, note)
	}
	for _, failure := range step.Failures {
		writeField(out, "Failed attempt", draft.Paragraphs(failure.Result, failure.Reason))
	}
	for _, exchange := range step.Questions {
		writeField(out, FieldQuestion, exchange.Question)
		writeField(out, "Reply", exchange.Answer)
	}
	writeField(out, "Explanation", step.Explanation)
	writeField(out, FieldDodged, step.Dodged)
	writeField(out, FieldResult, step.Result)
	writeField(out, FieldEvidence, step.Evidence)
	writeField(out, "Output", string(step.Output))
	if step.Verified {
		writeField(out, FieldVerified, "its checks passed")
	}
}

// writeChecks escapes a comma in a check, such as a file's name, so that the list can be read back.
func writeChecks(out *strings.Builder, checks []string) {
	written := make([]string, len(checks))
	for i, check := range checks {
		written[i] = strings.ReplaceAll(markdownLine(check), ",", `\,`)
	}
	if len(checks) > 0 {
		fmt.Fprintf(out, "  - %s: %s\n", FieldChecks, strings.Join(written, ", "))
	}
}

func writeField(out *strings.Builder, name, s string) {
	switch s = strings.TrimSpace(s); {
	case strings.Contains(s, "\n"):
		fmt.Fprintf(out, "  - %s:\n%s", name, markdownQuote(s, "    "))
	case s != "":
		fmt.Fprintf(out, "  - %s: %s\n", name, markdownLine(s))
	}
}

func spaced[S ~string](name S) string { return strings.ReplaceAll(string(name), "_", " ") }

// markdownQuote writes text as a block quote that keeps its lines and their indents.
func markdownQuote(s, indent string) string {
	var out strings.Builder
	lines := strings.Split(strings.TrimSpace(s), "\n")
	for i, raw := range lines {
		out.WriteString(indent + ">")
		if line := markdownLine(raw); line != "" {
			// Ordinary spaces would be dropped, or would start a code block.
			margin := len(raw) - len(strings.TrimLeft(raw, " \t"))
			out.WriteString(" " + strings.Repeat("\u00a0", columns(raw[:margin])) + escapeBlockStart(line))
			if i+1 < len(lines) && markdownLine(lines[i+1]) != "" {
				out.WriteString("  ")
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}

// escapeBlockStart disarms what is special only at the start of a line: lists, rules and tables.
func escapeBlockStart(line string) string {
	digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
	special := "-+=:"
	if digits > 0 {
		special = ".)"
	}
	if digits < len(line) && strings.ContainsRune(special, rune(line[digits])) {
		return line[:digits] + `\` + line[digits:]
	}
	return line
}

// markdownLine writes text on one line, with no inline markup left in force.
func markdownLine(s string) string {
	var out strings.Builder
	runes := []rune(text.Line(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '<':
			out.WriteString("&lt;")
			continue
		case r == '>':
			out.WriteString("&gt;")
			continue
		case r == '_' && inWord(i-1) && inWord(i+1):
		case strings.ContainsRune("\\`*_[]#|~$&@{", r),
			// Renderers make links of bare addresses too.
			r == ':' && i+1 < len(runes) && runes[i+1] != ' ',
			r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www"),
			r == '(' && i > 0 && runes[i-1] == ']':
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// columns is the width of a margin of spaces and tabs.
func columns(margin string) (width int) {
	for _, r := range margin {
		if width++; r == '\t' {
			width += (4 - width%4) % 4
		}
	}
	return width
}

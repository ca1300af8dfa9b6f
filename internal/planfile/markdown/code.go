package markdown

import (
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
)

// fence is the code block that the scanner is in.
type fence struct {
	marker       string
	line, indent int
	// owner is the list item that holds it, and home is where its lines go.
	owner *checkbox
	home  *[]sourceLine
	block *codeBlock
	// quotesMarkdown says that it is a sample of Markdown, in which nested counts the open blocks.
	// People nest these without lengthening the outer fence.
	quotesMarkdown bool
	nested         int
	// hides is the first line in it that would otherwise be a task.
	hides int
}

// inCode consumes a line of a fenced code block.
func (s *scanner) inCode(line sourceLine, raw string) bool {
	f := s.fence
	if f == nil {
		return false
	}
	_, isBox := parseCheckbox(line.text)
	if isBox && f.owner != nil && line.indent <= f.owner.indent {
		s.fence = nil // a code block ends with the item that holds it
		return false
	}
	if f.hides == 0 && (isBox || strings.HasPrefix(line.text, "##") && parseHeadingLabel(line.text).isTask) {
		f.hides = line.number
	}
	if line.indent < f.indent+4 && strings.HasPrefix(line.text, f.marker) {
		bare := strings.Trim(line.text, f.marker[:1]) == ""
		switch {
		case bare && f.nested == 0:
			s.fence, s.afterBlank = nil, true
		case bare:
			f.nested--
		case f.quotesMarkdown && fencePattern().MatchString(line.text):
			f.nested = 1
		}
	}
	line.code, line.verbatim = true, dedent(raw, f.indent)
	*f.home = append(*f.home, line)
	if f.block != nil {
		f.block.lines = append(f.block.lines, line)
	}
	return true
}

// dedent takes up to so many columns off a line.
func dedent(raw string, columns int) string {
	raw = strings.TrimRight(raw, " \t\n")
	column := 0
	for offset, r := range raw {
		width := indentWidth(r, column, offset)
		if width == 0 || column >= columns {
			return raw[offset:]
		}
		column += width
	}
	return ""
}

func (f *fence) unclosed() error {
	if f == nil || f.hides == 0 {
		return nil
	}
	return draft.ErrorAt(f.line, "this code block is never closed, which hides the task on line %d; close it with %s",
		f.hides, f.marker)
}

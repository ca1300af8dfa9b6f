package display

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Patch shows git's patch to a reader. Whatever the files hold stays text.
func (s Screen) Patch(patch string) string {
	var b strings.Builder
	inHeader := false
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(text.Printable(line), "\n")
		inHeader = strings.HasPrefix(line, "diff ") || inHeader && !strings.HasPrefix(line, "@@")
		switch {
		case inHeader:
			line = s.paint(bold, line)
		case strings.HasPrefix(line, "@@"):
			line = s.paint(dim, line)
		case strings.HasPrefix(line, "+"):
			line = s.paint(green, line)
		case strings.HasPrefix(line, "-"):
			line = s.paint(red, line)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// FileStats gives each changed file a line, and ends with their sum.
func (s Screen) FileStats(files []plan.FileDiff) string {
	var b strings.Builder
	var added, removed int
	for _, file := range files {
		size := s.paint(green, fmt.Sprintf("%7s", fmt.Sprint("+", file.Added))) +
			s.paint(red, fmt.Sprintf("%7s", fmt.Sprint("-", file.Removed)))
		if file.Binary {
			size = s.paint(dim, fmt.Sprintf("%14s", "not text"))
		}
		fmt.Fprintf(&b, "%s  %s\n", size, text.Line(file.Path))
		added, removed = added+file.Added, removed+file.Removed
	}
	fmt.Fprintf(&b, "%s changed, +%d -%d\n", text.Count(len(files), "file"), added, removed)
	return b.String()
}

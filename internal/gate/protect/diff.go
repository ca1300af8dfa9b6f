package protect

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

const (
	mostListed   = 200
	maxFileDiff  = 12_000
	maxWholeDiff = 48_000
)

// Show lays out for a person how files differ from their note: a list, and then a diff of each.
func (c Copies) Show(noted, changed Note) string {
	var list, diffs strings.Builder
	paths, notShown := changed.Paths(), 0
	for i, file := range paths {
		name := text.Line(file)
		if i < mostListed {
			fmt.Fprintf(&list, "%s: %s\n", name, whatBecame(changed[file]))
		}
		if diffs.Len() > maxWholeDiff {
			notShown++
		} else {
			diffs.WriteString(c.diff(name, noted[file], changed[file]))
		}
	}
	if len(paths) > mostListed {
		fmt.Fprintf(&list, "and %s\n", text.Count(len(paths)-mostListed, "more file"))
	}
	if notShown > 0 {
		fmt.Fprintf(&diffs, "\n[The difference in %s is not shown: read it there.]\n", text.Count(notShown,
			"more file"))
	}
	return list.String() + diffs.String()
}

func whatBecame(mark string) string {
	if _, remark, ok := strings.Cut(mark, " "); ok {
		return "changed, and is " + text.Line(remark)
	} else if mark == "" {
		return "deleted or moved"
	}
	return "changed"
}

func (c Copies) diff(name, oldMark, newMark string) string {
	before, hasBefore := c.text(oldMark)
	after, hasAfter := c.text(newMark)
	if !hasBefore || !hasAfter {
		return fmt.Sprintf("\n[%s cannot be compared here: it is large, not text, or was noted elsewhere.]\n", name)
	}
	diff := udiff.Unified("a/"+name, "b/"+name, before, after)
	switch {
	case diff == "":
		return ""
	case len(diff) > maxFileDiff:
		diff = fmt.Sprintf("%s\n[The rest of this difference is not shown: read %s.]\n", text.Prefix(diff,
			maxFileDiff), name)
	}
	return "\n" + diff
}

func (c Copies) text(mark string) (string, bool) {
	if mark == "" {
		return "", true
	}
	digest, _, _ := strings.Cut(mark, " ")
	content, kept := c.read(digest)
	decoded, err := textfile.Decode(content)
	return string(decoded), kept && err == nil
}

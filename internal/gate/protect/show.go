package protect

import (
	"context"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

const (
	mostListed   = 200
	largestShown = 256 << 10
	maxFileDiff  = 12_000
	maxWholeDiff = 48_000
)

// Show lays out files for a person: a list, and then a diff of each. It needs no git, since a folder may have none.
func (g Guard) Show(ctx context.Context, files []File) string {
	listed := files[:min(len(files), mostListed)]
	var entries []repo.Entry
	for _, file := range listed {
		entries = append(entries, file.Before, file.After)
	}
	contents, _ := g.Snapshots.Read(ctx, largestShown+1, entries...) // what is missing is said to be
	var list, diffs strings.Builder
	notShown := len(files) - len(listed)
	for _, file := range listed {
		name := text.Line(StoredPath(file.Path))
		fmt.Fprintf(&list, "%s: %s\n", name, file.Why)
		if diffs.Len() > maxWholeDiff {
			notShown++
		} else {
			diffs.WriteString(diff(name, file.Change, contents))
		}
	}
	if len(files) > mostListed {
		fmt.Fprintf(&list, "and %s\n", text.Count(len(files)-mostListed, "more file"))
	}
	if notShown > 0 {
		fmt.Fprintf(&diffs, "\n[The difference in %s is not shown: read it there.]\n",
			text.Count(notShown, "more file"))
	}
	return list.String() + diffs.String()
}

func diff(name string, c repo.Change, contents map[string][]byte) string {
	read := func(file repo.Entry) (string, bool) {
		content, kept := contents[file.ID]
		decoded, err := textfile.Decode(content)
		return string(decoded), !file.Exists() || kept && err == nil && len(content) <= largestShown
	}
	before, hasBefore := read(c.Before)
	after, hasAfter := read(c.After)
	if !hasBefore || !hasAfter {
		return fmt.Sprintf("\n[%s cannot be compared here: it is large, not text, or was noted elsewhere.]\n", name)
	}
	unified := udiff.Unified("a/"+name, "b/"+name, before, after)
	switch {
	case unified == "":
		return ""
	case len(unified) > maxFileDiff:
		unified = fmt.Sprintf("%s\n[The rest of this difference is not shown: read %s.]\n",
			text.Prefix(unified, maxFileDiff), name)
	}
	return "\n" + unified
}

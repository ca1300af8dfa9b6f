package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const (
	// mostMarkdown keeps within the 65,536 characters that GitHub takes for a pull request's body.
	mostMarkdown = 60_000
	mostListed   = 20
)

// Markdown is the body of a pull request. It leaves out commands, and whatever a check or a host printed.
func (s *Summary) Markdown() string {
	local := localPaths(s.folders)
	safe := func(untrusted string, most int) string { return inert(text.Clip(local(text.Line(untrusted)), most)) }
	var b strings.Builder
	list := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "\n## %s\n\n", title)
		}
		for _, item := range items[:min(len(items), mostListed)] {
			fmt.Fprintf(&b, "- %s\n", safe(item, 300))
		}
		if len(items) > mostListed {
			fmt.Fprintf(&b, "- and %d more\n", len(items)-mostListed)
		}
	}
	fmt.Fprintf(&b, "**%s**\n\n%s\n", safe(s.Headline, 1000), safe(s.Goal, 1000))
	if !text.Blank(s.Answer) {
		fmt.Fprintf(&b, "\n> %s\n", safe(s.Answer, 2000))
	}
	fmt.Fprintf(&b, "\n%s\n", safe(strings.Join(s.Totals(), " · "), 300))
	list("Waiting for a person", each(s.Needs, Need.public))
	list("Against it", s.Findings.Counting().Texts(mostListed))
	list("Files to look at", each(s.Flagged, func(f File) string { return f.Path + " " + f.Why + "." }))
	list("Also found", s.Findings.Listed().Texts(5))
	list("Required checks", each(s.Required, Check.String))

	b.WriteString("\n## Steps\n\n| Step | Status | Files | Checks | Effort |\n|---|---|---|---|---|\n")
	rows, room := make([]string, len(s.Steps)), mostMarkdown-b.Len()
	left := len(rows)
	for _, notable := range []bool{true, false} { // so that those are not the ones left out
		for i, step := range s.Steps {
			if step.Notable() != notable {
				continue
			}
			if row := step.row(safe, !s.Long()); len(row) <= room {
				rows[i], room, left = row, room-len(row), left-1
			}
		}
	}
	b.WriteString(strings.Join(rows, ""))
	if left > 0 {
		fmt.Fprintf(&b, "\nThere is no room for %s more.\n", text.Count(left, "step"))
	}
	return b.String()
}

// public leaves out why a step is blocked, which may be what a reviewer or its host printed.
func (n Need) public() string {
	if n.Kind == plan.NeedUnblock {
		return "Step " + text.Quote(n.StepID) + " is blocked"
	}
	return n.Text
}

func each[T any](items []T, word func(T) string) (words []string) {
	for _, item := range items {
		words = append(words, word(item))
	}
	return words
}

func (s Step) row(safe func(string, int) string, full bool) string {
	title, status, mostFiles := safe(s.ID+": "+s.Title, 200), StatusWords(s.Status), 2
	if full {
		mostFiles = 5
	}
	if full && !text.Blank(s.Result) {
		title = "**" + title + "** — " + safe(s.Result, 300)
	}
	if s.Unlanded {
		status += ", not on the branch"
	} else if s.Commit != "" {
		status += " in " + short(s.Commit)
	} else if s.Status == plan.Completed && len(s.Files) == 0 && s.FilesUnknown {
		status += ", files unknown"
	}
	files := each(Foremost(s.Files, mostFiles), func(f File) string { return f.Path + " (" + f.Size() + ")" })
	if more := len(s.Files) - len(files); more > 0 {
		files = append(files, fmt.Sprintf("and %d more", more))
	}
	cells := each([][]string{{status}, files, s.Verdicts(), s.Effort()}, func(words []string) string {
		return safe(strings.Join(words, ", "), 600)
	})
	return "| " + strings.Join(slices.Insert(cells, 0, title), " | ") + " |\n"
}

var (
	// live is a word that a forge would make a mention, a reference or a link of. It does so after reading escapes,
	// so only a code span keeps it text.
	live       = text.LazyRegexp("(?i)[^\\s|`\\\\]*(@|[#!]\\d|\\bgh-\\d|://|\\bwww\\.|:\\w+:)[^\\s|`\\\\]*")
	markup     = text.LazyRegexp("[\\\\`*_\\[\\]<>&|~#$]")
	blockStart = text.LazyRegexp(`^(\d+[.)]|[-+=/])`)
)

// inert returns Markdown that shows one line of text as it is, and does nothing else.
func inert(line string) string {
	var b strings.Builder
	at := 0
	for _, word := range live().FindAllStringIndex(line, -1) {
		b.WriteString(markup().ReplaceAllString(line[at:word[0]], `\$0`) + "`" + line[word[0]:word[1]] + "`")
		at = word[1]
	}
	b.WriteString(markup().ReplaceAllString(line[at:], `\$0`))
	return blockStart().ReplaceAllStringFunc(b.String(), func(start string) string {
		return start[:len(start)-1] + `\` + start[len(start)-1:]
	})
}

package markdown

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

// fieldPattern finds "**Name**:" and its like, after any bullet.
var fieldPattern = text.LazyRegexp(`^[*_]{0,3}([\p{L} ]{2,24}?)[*_]{0,3}` + space + `*[:：](?:[*_]{1,3}(?:\s|$))?\s*`)

// joinWrapped moves into the title the lines that only carry its sentence on.
func joinWrapped(title string, body []sourceLine) (string, []sourceLine) {
	parts := []string{title}
	for ; len(body) > 0 && !body[0].code; body = body[1:] {
		first, _ := utf8.DecodeRuneInString(body[0].text)
		if body[0].loose || !unicode.IsLower(first) || fieldPattern().MatchString(body[0].text) {
			break
		}
		parts = append(parts, body[0].text)
	}
	return strings.TrimSpace(strings.Join(parts, " ")), body
}

// field splits a line such as "- **Files**: a.go" into a squashed name and the rest.
func (line sourceLine) field() (name, rest string) {
	if line.code || line.tableHead {
		return "", ""
	}
	text := trimBullet(line.unrowed())
	if inner, ok := unwrap(text, "_"); ok {
		text = inner
	} else if inner, ok := unwrap(text, "**"); ok {
		if text = inner; !strings.ContainsAny(inner, ":：") {
			text += ":"
		}
	}
	if !strings.ContainsAny(text[:min(len(text), 120)], ":：") {
		return "", ""
	}
	match := fieldPattern().FindStringSubmatch(text)
	if match == nil {
		return "", ""
	}
	return draft.Squash(match[1]), text[len(match[0]):]
}

// valueLines counts the lines after body[at] that carry on its field: those indented further,
// all that is under a heading, or the list or text that follows a name on a line of its own.
func valueLines(body []sourceLine, at int) int {
	isBullet := func(line sourceLine) bool { return !line.code && bulletPattern().MatchString(line.text) }
	head := body[at]
	_, rest := head.field()
	alone := rest == "" && !isBullet(head)
	count := 0
	for i, line := range body[at+1:] {
		carriesOn := line.indent > head.indent || head.heads || line.code && body[at+i].code || alone && isBullet(line)
		if !carriesOn && alone && (line.code || i == 0) {
			name, _ := line.field()
			carriesOn = name == ""
		}
		if !carriesOn || line.heads {
			break
		}
		count++
	}
	return count
}

// splitBody separates a task's acceptance criteria from its other lines.
func splitBody(body []sourceLine) (details, doneWhen string) {
	var other []sourceLine
	var conditions []string
	for at := 0; at < len(body); at++ {
		if name, rest := body[at].field(); doneWhenNames[name] {
			if count := valueLines(body, at); count > 0 || rest != "" {
				conditions = append(conditions, strings.TrimSpace(rest+"\n"+joinLines(body[at+1:at+1+count])))
				at += count
				continue
			}
		}
		other = append(other, body[at])
	}
	return joinLines(other), draft.Paragraphs(conditions...)
}

// joinLines writes lines with "-" bullets and two spaces for each level, so that the
// text does not depend on how the file was indented. Code keeps its own layout.
func joinLines(lines []sourceLine) string {
	var out strings.Builder
	var levels []int
	inCode := false
	for _, line := range lines {
		if !line.code || !inCode {
			for len(levels) > 0 && levels[len(levels)-1] >= line.indent {
				levels = levels[:len(levels)-1]
			}
			levels = append(levels, line.indent)
		}
		if inCode = line.code; inCode {
			line.text = line.verbatim
		} else if bullet := bulletPattern().FindString(line.text); bullet != "" && !unicode.IsDigit(rune(bullet[0])) {
			line.text = "- " + line.text[len(bullet):]
		}
		if line.text != "" {
			out.WriteString(strings.Repeat("  ", len(levels)-1) + line.text)
		}
		out.WriteByte('\n')
	}
	return strings.TrimSpace(out.String())
}

// unrowed writes a row of two cells, such as "| Depends on | T1 |", as the field that it is.
func (line sourceLine) unrowed() string {
	if strings.HasPrefix(line.text, "|") && !line.tableHead {
		if cells := splitCells(line.text); len(cells) == 2 {
			return strings.Trim(cells[0].text, "*_:") + ": " + cells[1].text
		}
	}
	return line.text
}

const fieldSeparator = " | "

// fieldParts splits a line that several fields share: "Priority: high | Status: done".
func (line sourceLine) fieldParts() []string {
	if strings.HasPrefix(line.text, "|") {
		return []string{line.text}
	}
	return strings.Split(line.text, fieldSeparator)
}

func fieldsOf(lines []sourceLine) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, line := range lines {
			for _, line.text = range line.fieldParts() {
				if name, value := line.field(); name != "" && !yield(name, value) {
					return
				}
			}
		}
	}
}

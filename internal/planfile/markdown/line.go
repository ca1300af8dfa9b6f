package markdown

import (
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Any other symbol in a box means something else in each editor, and any other letter is a tag such as [P].
const (
	doneMarks    = "xXхХ×✓✔✅☑√"
	startedMarks = "-/"
)

var (
	bulletPattern = text.LazyRegexp(`^(?:[-*+•–]|\d{1,9}[.)])(?:[\s\p{Zs}]+|$)`)
	boxPattern    = text.LazyRegexp(`^[-*+]?\[[\s\p{Zs}]*([` + doneMarks + `]|[^\pL\pN\pM\s\p{Z}\[\]]` +
		`|\pL[\pL_/'’ -]{0,14}\pL|)\x{FE0F}?[\s\p{Zs}]*\](\\?\*)?`)
	headingPattern = text.LazyRegexp(`^(#{1,6})(?:[\s\p{Zs}]+|$)`)
	struckPattern  = text.LazyRegexp(`^~~(.*?)~~(\s*(?:\(.*\)|[-–—:] .*|[*_]*(?i:cancell?ed|skipped|dropped` +
		`|removed|(?:not|no longer) needed)\b.*))?$`)
	cellBoxPattern = text.LazyRegexp(`\|\s*(?:- )?\[[ xX]\](?:\s|\||$)`)
	colourPattern  = text.LazyRegexp(`\x1b\[[0-9;]*m`)
	fencePattern   = text.LazyRegexp("^(?:(`{3,})[^`]*|(~{3,}).*)$")
)

// measure splits a line into its indent and its text. Quote marks count as indent.
func measure(raw string) sourceLine {
	var line sourceLine
	for offset, r := range raw {
		width := indentWidth(r, line.indent, offset)
		if width == 0 {
			line.text = strings.TrimSpace(raw[offset:])
			break
		}
		line.indent += width
	}
	return line
}

// indentWidth is how many columns a character takes at the start of a line, or 0 if it is no indent.
func indentWidth(r rune, column, offset int) int {
	switch r {
	case '\t':
		return 4 - column%4
	case '\u3000':
		return 2
	}
	return count(unicode.IsSpace(r) || r == '>' && offset == 0)
}

func parseCheckbox(text string) (*checkbox, bool) {
	if !strings.Contains(text, "[") {
		return nil, false
	}
	emphasis, text := cutEmphasis(strings.TrimLeft(text, "> "))
	bulleted := false
	for bullet := bulletPattern().FindString(text); bullet != ""; bullet = bulletPattern().FindString(text) {
		text, bulleted = text[len(bullet):], true
	}
	if emphasis == "" {
		emphasis, text = cutEmphasis(text)
	}
	if emphasis == "**" && strings.Index(text, "]**") == strings.Index(text, "]") {
		emphasis, text = "", strings.Replace(text, "]**", "]", 1) // only the box is bold
	}
	match := boxPattern().FindStringSubmatch(text)
	if match == nil || isWord(match[1]) && !draft.IsStatusWord(match[1]) {
		return nil, false
	}
	rest, optional := text[len(match[0]):], match[2] != ""
	spaced := rest == "" || strings.TrimLeftFunc(rest, unicode.IsSpace) != rest
	if optional && !spaced {
		rest, optional = match[2]+rest, false // the star opens emphasis
	}
	// [x](…), [x][…] and [x]: are links, and []byte is code.
	if !spaced && (!bulleted || strings.HasPrefix(text, "[]") || strings.ContainsAny(rest[:1], "([:")) {
		return nil, false
	}
	box := &checkbox{mark: match[1], optional: optional, text: emphasis + strings.TrimSpace(rest)}
	box.written = match[0][strings.IndexByte(match[0], '[') : strings.IndexByte(match[0], ']')+1]
	// Without a bullet, "[+] Building" is a line of some program's output.
	return box, bulleted || !box.hasOddMark() || box.written == boxMarks[plan.Skipped] ||
		box.written == boxMarks[plan.Blocked]
}

func isWord(mark string) bool { return utf8.RuneCountInString(mark) > 1 }

var boxMarks = draft.MarkWords{
	plan.Pending: "[ ]", plan.InProgress: "[-]", plan.Completed: "[x]", plan.Skipped: "[skipped]",
	plan.Blocked: "[blocked]",
}

// usualTick returns the marks to write in a file, which may have a habit of capitals.
func usualTick(text string) draft.MarkWords {
	words := maps.Clone(boxMarks)
	if strings.Count(text, "[X]") > strings.Count(text, "[x]") {
		words[plan.Completed] = "[X]"
	}
	return words
}

// uncolour drops the colour codes of text that was saved from a terminal.
func uncolour(text string) string {
	if !strings.Contains(text, "\x1b[") {
		return text
	}
	return colourPattern().ReplaceAllString(text, "")
}

// cutEmphasis cuts the mark that opens a bold or struck line, which may take in the box.
func cutEmphasis(text string) (mark, rest string) {
	if strings.HasPrefix(text, "~~") || strings.HasPrefix(text, "**") {
		return text[:2], text[2:]
	}
	return "", text
}

func (box *checkbox) hasOddMark() bool { return !strings.Contains(doneMarks+startedMarks, box.mark) }

// unstrike takes the strike off a cancelled task, which a remark may follow: "~~Add a cache~~ (not needed)".
// Other words after a strike are the task's new wording.
func unstrike(text string) (string, bool) {
	if match := struckPattern().FindStringSubmatch(text); match != nil && !strings.Contains(match[1], "~~") {
		return match[1] + match[2], true
	}
	return text, false
}

func isRule(text string) bool {
	return len(text) >= 3 && strings.ContainsAny(text[:1], "-=*_") && strings.Trim(text, text[:1]+" ") == ""
}

func isBoldLine(text string) bool {
	inner, ok := unwrap(strings.TrimSuffix(text, ":"), "**")
	return ok && inner != ""
}

// unwrap returns what lies between a pair of marks that enclose all of text.
func unwrap(text, mark string) (string, bool) {
	inner, opens := strings.CutPrefix(text, mark)
	inner, closes := strings.CutSuffix(inner, mark)
	if opens && closes && !strings.Contains(inner, mark) {
		return inner, true
	}
	return text, false
}

func trimBullet(text string) string { return text[len(bulletPattern().FindString(text)):] }

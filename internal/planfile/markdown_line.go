package planfile

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// oddMarks make a checkbox in some editors, and mean something else in each.
const oddMarks = "!?<>*"

var (
	bulletPattern  = lazyRegexp(`^(?:[-*+•–]|\d{1,9}[.)])(?:[\s\p{Zs}]+|$)`)
	boxPattern     = lazyRegexp(`^[-*+]?\[[\s\p{Zs}]*([-xXхХ×✓✔✅~/` + oddMarks + `]?)\x{FE0F}?[\s\p{Zs}]*\](\\?\*)?`)
	headingPattern = lazyRegexp(`^(#{1,6})(?:[\s\p{Zs}]+|$)`)
	colourPattern  = lazyRegexp(`\x1b\[[0-9;]*m`)
	fencePattern   = lazyRegexp("^(?:(`{3,})[^`]*|(~{3,}).*)$")
)

// measure splits a line into its indent and its text. Quote marks count as indent.
func measure(raw string) sourceLine {
	var line sourceLine
	for offset, r := range raw {
		switch {
		case r == '\t':
			line.indent += 4 - line.indent%4
		case r == '\u3000':
			line.indent += 2
		case unicode.IsSpace(r), r == '>' && offset == 0:
			line.indent++
		default:
			line.text = strings.TrimSpace(raw[offset:])
			return line
		}
	}
	return line
}

func parseCheckbox(text string) (*checkbox, bool) {
	if !strings.Contains(text, "[") {
		return nil, false
	}
	text = strings.TrimLeft(text, "> ")
	bulleted := false
	for bullet := bulletPattern().FindString(text); bullet != ""; bullet = bulletPattern().FindString(text) {
		text, bulleted = text[len(bullet):], true
	}
	match := boxPattern().FindStringSubmatch(text)
	if match == nil {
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
	return &checkbox{mark: match[1], optional: optional, text: strings.TrimSpace(rest)}, true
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

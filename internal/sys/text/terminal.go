package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable makes untrusted text safe for a terminal: control characters,
// direction overrides and invisible tags are spelt out. Line breaks and tabs stay.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || isTag(r)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// isTag reports whether r is one of the copies of ASCII that a model reads and a person cannot see.
func isTag(r rune) bool { return r >= 0xE0000 && r <= 0xE007F }

// Line is Printable on one line.
func Line(s string) string { return Printable(strings.Join(strings.Fields(s), " ")) }

// ShellWord writes s so that a POSIX shell reads it as one word, and expands nothing in it. It uses only single
// quotes, since an interactive shell expands a ! within double ones.
func ShellWord(s string) string {
	if plainWord().MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

var plainWord = LazyRegexp(`^[\w./-]+$`)

package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable makes untrusted text safe for a terminal: control characters and
// direction overrides are spelt out. Line breaks and tabs stay.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is Printable on one line.
func Line(s string) string { return Printable(strings.Join(strings.Fields(s), " ")) }

package text

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// Stray names the character at a line and byte column, counted from 1, if it is not ASCII. It is for a parser
// that would name only the first byte. Otherwise it returns "".
func Stray(file []byte, line, column int) string {
	for ; line > 1; line-- {
		_, file, _ = bytes.Cut(file, []byte("\n"))
	}
	r, _ := utf8.DecodeRune(file[min(max(column-1, 0), len(file)):])
	if r < utf8.RuneSelf || r == utf8.RuneError {
		return ""
	}
	name := fmt.Sprintf("%#U", r)
	switch {
	case r == '\u00a0' || r == '\u202f':
		name = fmt.Sprintf("a no-break space (%U)", r)
	case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		name = fmt.Sprintf("an invisible character (%U)", r)
	}
	return name + " does not belong here; use plain spaces and quotes"
}

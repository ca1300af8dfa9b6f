package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	jsonSpace      = " \t\r\n"
	conflictMarker = "<<<<<<< "
)

// syntaxError says on which line, and why, a text is not JSON.
func (v value) syntaxError() error {
	err := json.Unmarshal(v.raw(), new(json.RawMessage))
	var syntax *json.SyntaxError
	if !errors.As(err, &syntax) {
		return v.errorf("this is not valid JSON")
	}
	at := v.start + max(int(syntax.Offset)-1, 0)
	found, _ := utf8.DecodeRune(v.file[at:])
	before := bytes.TrimRight(v.file[v.start:at], jsonSpace)
	cause := fmt.Sprintf("%q does not belong here; look for a missing comma, quote or bracket", found)
	switch message := syntax.Error(); {
	case strings.Contains(message, "unexpected end"), at == v.end-1 && strings.Contains(message, "' '"):
		cause = "it ends before its brackets and quotes are closed"
	case strings.Contains(message, "max depth"):
		cause = "it is nested too deeply"
	case strings.Contains(message, "escape"):
		cause = `a backslash starts no known escape; write \\ for a backslash`
	case strings.Contains(message, "in string"):
		cause = "a string is not closed, or holds a raw line break, tab or control character"
	case (found == '}' || found == ']') && bytes.HasSuffix(before, []byte(",")):
		at, cause = v.start+len(before)-1, fmt.Sprintf("remove the comma before %q", found)
	case found == '/' || found == '#':
		cause = "comments are not allowed"
	case bytes.HasPrefix(v.file[at:], []byte(conflictMarker)):
		cause = "it has an unresolved merge conflict"
	}
	return errorAt(lineAt(v.file, at), "not valid JSON: %s", cause)
}

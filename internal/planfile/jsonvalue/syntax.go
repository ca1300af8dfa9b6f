package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/planfile/draft"
)

const jsonSpace = " \t\r\n"

// syntaxError says on which line, and why, a text is not JSON.
func (v Value) syntaxError() error {
	err := json.Unmarshal(v.Raw(), new(json.RawMessage))
	var syntax *json.SyntaxError
	if !errors.As(err, &syntax) {
		return v.Errorf("this is not valid JSON")
	}
	at := v.Start + max(int(syntax.Offset)-1, 0)
	found, _ := utf8.DecodeRune(v.File[at:])
	before := bytes.TrimRight(v.File[v.Start:at], jsonSpace)
	cause := fmt.Sprintf("%q does not belong here; look for a missing comma, quote or bracket", found)
	switch message := syntax.Error(); {
	case strings.Contains(message, "unexpected end"), at == v.End-1 && strings.Contains(message, "' '"):
		cause = "it ends before its brackets and quotes are closed"
	case strings.Contains(message, "max depth"):
		cause = "it is nested too deeply"
	case strings.Contains(message, "escape"):
		cause = `a backslash starts no known escape; write \\ for a backslash`
	case strings.Contains(message, "in string"):
		cause = "a string is not closed, or holds a raw line break, tab or control character"
	case (found == '}' || found == ']') && bytes.HasSuffix(before, []byte(",")):
		at, cause = v.Start+len(before)-1, fmt.Sprintf("remove the comma before %q", found)
	case found == '/' || found == '#':
		cause = "comments are not allowed"
	case bytes.HasPrefix(v.File[at:], []byte(draft.ConflictMarker)):
		cause = "it has an unresolved merge conflict"
	}
	return draft.ErrorAt(draft.LineAt(v.File, at), "not valid JSON: %s", cause)
}

// Package export writes plans as JSON, Markdown and Mermaid.
package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/planstep/planstep/internal/sys/text"
)

// JSON writes a value for people and programs alike. A plan.Document written so
// is an export, which planfile.Read takes back whole.
func JSON(v any) (string, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return "", fmt.Errorf("encode JSON: %w", err)
	}
	// The encoder leaves some characters that a terminal acts on. They can only be inside strings.
	var out strings.Builder
	for _, r := range encoded.String() {
		if !drivesTerminal(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String(), nil
}

func drivesTerminal(r rune) bool { return r > '~' && text.Printable(string(r)) != string(r) }

// escape also matches an escaped backslash, so that what follows one is not taken for an escape.
var escape = text.LazyRegexp(`\\(?:\\|udb40\\udc[0-7][0-9a-f]|u[0-9a-f]{4})`)

// Compact undoes what JSON adds: its layout and its escapes. They would otherwise
// stay in outputs and schemas, and could take one past its limit.
func Compact(data []byte) (*bytes.Buffer, error) {
	compact := &bytes.Buffer{}
	if err := json.Compact(compact, data); err != nil || !bytes.Contains(data, []byte(`\u`)) {
		return compact, err
	}
	return bytes.NewBuffer(escape().ReplaceAllFunc(compact.Bytes(), func(escaped []byte) []byte {
		var character string
		_ = json.Unmarshal(slices.Concat([]byte(`"`), escaped, []byte(`"`)), &character) // any escape is a valid string
		if strings.ContainsFunc(character, drivesTerminal) {
			return []byte(character)
		}
		return escaped
	})), nil
}

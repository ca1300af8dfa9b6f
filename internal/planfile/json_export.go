package planfile

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// JSON writes a value for people and programs alike. A plan.Document written so
// is an export, which Read takes back whole.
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
		if r > '~' && text.Printable(string(r)) != string(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String(), nil
}

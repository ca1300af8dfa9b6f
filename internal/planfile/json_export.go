package planfile

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/text"
	"github.com/planstep/planstep/plan"
)

// JSON writes a whole plan, results and history included, in the form that Read takes back.
func JSON(doc *plan.Document) (string, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(doc); err != nil {
		return "", fmt.Errorf("encode the plan: %w", err)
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

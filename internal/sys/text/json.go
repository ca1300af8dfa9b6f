package text

import (
	"bytes"
	"encoding/json"
)

// JSON writes a value compactly, leaving <, > and & as they are. It is for
// plain data and for JSON that was parsed, and panics on anything else.
func JSON(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

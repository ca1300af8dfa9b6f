package gate

import (
	"bytes"
	"unicode/utf8"
)

const (
	// maxOutput is less than a run keeps, so clip can see that there was more, and cut between characters.
	maxOutput = 2000
	cutMarker = "…"
)

// clip returns the end of output as valid UTF-8 of at most maxOutput bytes.
func clip(output []byte) string {
	output = bytes.ToValidUTF8(bytes.TrimSpace(output), []byte(string(utf8.RuneError)))
	if len(output) <= maxOutput {
		return string(output)
	}
	from := len(output) - maxOutput + len(cutMarker)
	for !utf8.RuneStart(output[from]) {
		from++
	}
	return cutMarker + string(output[from:])
}

package check

import (
	"bytes"
	"sync"
	"unicode/utf8"
)

const (
	maxOutput = 2000
	cutMarker = "…"
)

// tail is a writer that keeps only the end of what it is given.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	// The excess lets clip see that there was more, and cut between characters.
	const keep = 2 * maxOutput
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(0, len(p)-keep):]...)
	if excess := len(t.kept) - keep; excess > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[excess:])]
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}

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

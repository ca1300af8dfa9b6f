package secret

import (
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// lookBack is kept before the cut, so that a secret which lies across the cut is still seen whole.
	lookBack = 64 << 10
	cutMark  = "…"
)

// Tail is a writer that keeps the end of a program's output, masked. It is safe for concurrent use.
type Tail struct {
	limit int

	mu   sync.Mutex
	kept []byte
}

// NewTail returns a Tail whose text has at most limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	keep := t.limit + lookBack
	t.kept = append(t.kept, p[max(0, len(p)-keep):]...)
	if len(t.kept) > 2*keep {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-keep:])]
	}
	return len(p), nil
}

// String returns End of what was written.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return End(string(t.kept), t.limit)
}

// End returns the end of output, masked as by Mask and trimmed, as valid UTF-8 of at most limit bytes.
// It starts with an ellipsis if something was cut.
func End(output string, limit int) string {
	output = strings.TrimSpace(output)
	from := max(0, len(output)-limit)
	masked := hide(output, from, append(knownIn(output, allKnown()), shapedIn(output)...))
	masked = strings.ToValidUTF8(masked, string(utf8.RuneError))
	if from == 0 && len(masked) <= limit {
		return masked
	}
	masked = strings.TrimPrefix(masked, string(utf8.RuneError)) // the half of a character that was cut
	return cutMark + strings.ToValidUTF8(masked[max(0, len(masked)-limit+len(cutMark)):], "")
}

package procgroup

import "sync"

// keep is how many bytes of output a run returns.
const keep = 4000

// tail is a writer that keeps only the end of what it is given.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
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

package engine

import (
	"slices"
	"sync"
)

// The latest reading is kept whatever its size.
const (
	mostFollowed      = 32
	mostFollowedBytes = 32 << 20
)

// followed has the latest reading of the plans that people have looked at last, the newest first.
type followed struct {
	mu       sync.Mutex
	readings []sizedReading
}

type sizedReading struct {
	*reading
	bytes int
}

// find returns nil if no reading of a plan is kept.
func (f *followed) find(id string) *reading {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, kept := range f.readings {
		if kept.header.ID == id {
			return kept.reading
		}
	}
	return nil
}

func (f *followed) keep(r *reading) {
	newest := sizedReading{r, r.size()}
	f.mu.Lock()
	defer f.mu.Unlock()
	kept, bytes := []sizedReading{newest}, newest.bytes
	others := slices.DeleteFunc(f.readings, func(old sizedReading) bool { return old.header.ID == r.header.ID })
	for _, old := range others {
		if bytes += old.bytes; bytes > mostFollowedBytes || len(kept) == mostFollowed {
			break
		}
		kept = append(kept, old)
	}
	f.readings = kept
}

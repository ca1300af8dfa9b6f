package auth

import (
	"os"
	"sync"
	"time"
)

// fileWatcher looks at the file for every request, so a revocation holds from
// the next one. While the file cannot be read it admits nobody.
type fileWatcher struct {
	file File

	mu     sync.Mutex
	seen   os.FileInfo
	readAt time.Time
	byHash map[string]entry
}

func (w *fileWatcher) authenticate(secret string) (Caller, error) {
	byHash, err := w.current()
	if err != nil {
		return Caller{}, err
	}
	e, known := byHash[hash(secret)]
	switch {
	case !known:
		return Caller{}, errUnknown
	case e.Expired():
		return Caller{}, errExpired
	}
	who, err := e.principal()
	return Caller{Principal: who, Key: e.Hash}, err
}

func (w *fileWatcher) current() (map[string]entry, error) {
	// Times of modification are coarse, and can hide a change from one look.
	const trusted = time.Second
	info, err := os.Stat(string(w.file))
	if err != nil {
		return nil, w.file.unreadable(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.readAt) < trusted && os.SameFile(info, w.seen) && info.ModTime().Equal(w.seen.ModTime()) && info.Size() == w.seen.Size() {
		return w.byHash, nil
	}
	entries, err := w.file.read()
	if err != nil {
		return nil, err
	}
	w.seen, w.readAt, w.byHash = info, time.Now(), make(map[string]entry, len(entries))
	for _, e := range entries {
		w.byHash[e.Hash] = e
	}
	return w.byHash, nil
}

package engine

import (
	"fmt"

	"pgregory.net/rapid"
)

// text returns one that no other call has sent.
func (w *world) text() string {
	w.texts++
	w.sent = append(w.sent, fmt.Sprintf("<%d>", w.texts))
	return w.sent[len(w.sent)-1]
}

func oneIn(t *rapid.T, n int) bool { return rapid.Uint64().Draw(t, "chance")%uint64(n) == uint64(n-1) }

func pickOne[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func (w *world) stepID(t *rapid.T) string {
	if oneIn(t, 15) {
		return "unknown"
	}
	return pickOne(t, w.doc.Steps...).ID
}

func (w *world) stepIDs(t *rapid.T) []string {
	ids := []string{}
	for range rapid.IntRange(0, 2).Draw(t, "ids") {
		ids = append(ids, w.stepID(t))
	}
	return ids
}

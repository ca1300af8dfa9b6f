package storetest

import (
	"slices"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
)

func (s subject) whole(id string) (w store.Write, err error) {
	err = s.View(s.Context(), func(tx store.Tx) error {
		w, err = tx.Whole(id)
		return err
	})
	slices.Sort(w.Tags)
	return w, err
}

func readingWhole(s subject) {
	_, err := s.whole("p")
	assert.ErrorIs(s, err, store.ErrNotFound)
	w, neighbour := write("p", "a", "b"), write("pa", "c")
	w.Records = map[string][]byte{"": []byte("no key"), "empty": {}, "large": make([]byte, 50_000)}
	for _, text := range awkwardTexts() {
		w.Records[text] = []byte(text)
	}
	neighbour.Records = map[string][]byte{"theirs": []byte("1")}
	s.save(w, neighbour)
	whole, err := s.whole("p")
	require.NoError(s, err)
	assert.Equal(s, w, whole)
}

func upgrading(s subject) {
	w := write("old", "t")
	w.Records = map[string][]byte{"a": []byte("1")}
	s.save(w)
	var upgrades atomic.Int64
	s.together(func(s subject, _ int) {
		upgraded, err := s.Upgrade(s.Context())
		if assert.NoError(s, err) && upgraded {
			upgrades.Add(1)
		}
	})
	assert.EqualValues(s, 1, upgrades.Load())
	whole, err := s.whole("old")
	require.NoError(s, err)
	assert.Equal(s, w, whole)

	featured := write("new", "t")
	featured.Format = store.FormatVersion
	s.save(featured, w)
	assert.ElementsMatch(s, []string{"new", "old"}, s.tagged("t"))
}

package storetest

import (
	"slices"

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
	s.together(func(s subject, _ int) {
		upgraded, err := s.Upgrade(s.Context())
		assert.NoError(s, err)
		assert.False(s, upgraded)
	})
	s.save(write("new", "t"))
	assert.Equal(s, []string{"new"}, s.tagged("t"))
}

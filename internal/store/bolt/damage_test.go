package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
)

// sample is a store with plans of each shape: within its parent's page, on several pages, and with large values.
type sample struct {
	*Store
	sound []byte
	// keys are the plans' record keys, with some that were never written.
	keys []string
}

var samplePlans = map[string]int{"small": 1, "middling": 12, "long": 60}

func newSample(t *testing.T) *sample {
	s := &sample{Store: New(filepath.Join(t.TempDir(), "plans.db"))}
	for i := range 70 {
		s.keys = append(s.keys, fmt.Sprintf("record-%02d", i))
	}
	require.NoError(t, s.Update(t.Context(), func(tx store.Tx) (err error) {
		for id, count := range samplePlans {
			w := store.Write{
				ID: id, Created: time.Unix(int64(count), 0), Tags: []string{"every", "only-" + id}, Records: map[string][]byte{},
				Head: store.Head{Header: []byte("header of " + id), Graph: []byte("graph of " + id)},
			}
			for i, key := range s.keys[:count] {
				w.Records[key] = []byte("value " + id + key + strings.Repeat(".", 100+i/59*2*largeValue))
			}
			err = errors.Join(err, tx.Save(w))
		}
		return err
	}))
	var err error
	s.sound, err = os.ReadFile(s.path)
	require.NoError(t, err)
	return s
}

// reads are made one by one, so that an error in one does not hide a wrong answer from another.
func (s *sample) reads() (reads []func(store.Tx) (any, error)) {
	scan := func(tag string) func(store.Tx) (any, error) {
		return func(tx store.Tx) (any, error) {
			var headers []string
			err := tx.Scan(tag, func(_ string, header []byte) bool { headers = append(headers, string(header)); return true })
			return headers, err
		}
	}
	for id := range samplePlans {
		reads = append(reads, scan("only-"+id), func(tx store.Tx) (any, error) {
			head, err := tx.Head(id)
			if errors.Is(err, store.ErrNotFound) {
				return scan("every")(tx) // as the engine does, to suggest another id
			} else if err != nil {
				return nil, err
			}
			records, err := tx.Records(id, s.keys...)
			return []any{head, records}, err
		})
	}
	return append(reads, scan("every"))
}

// sweep puts each version of the file in place. Every read must then be right, or say that the store is damaged.
func (s *sample) sweep(t *testing.T, versions func(try func(damage string, content []byte))) {
	reads := s.reads()
	read := func(i int) (value any, err error) {
		err = s.View(t.Context(), func(tx store.Tx) (err error) {
			value, err = reads[i](tx)
			return err
		})
		return value, err
	}
	var right []any
	for i := range reads {
		value, err := read(i)
		require.NoError(t, err)
		right = append(right, value)
	}
	file, err := os.OpenFile(s.path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	noticed := 0
	versions(func(damage string, content []byte) {
		_, err := file.WriteAt(content, 0)
		require.NoError(t, err)
		for i := range reads {
			if value, err := read(i); err == nil {
				require.True(t, assert.ObjectsAreEqual(right[i], value), "with %s a read gave a wrong answer", damage)
			} else {
				require.ErrorIs(t, err, errDamaged, damage)
				noticed++
			}
		}
	})
	assert.NotZero(t, noticed)
}

func TestABadSectorIsNeverReadAsData(t *testing.T) {
	const sector = 512
	s, noise := newSample(t), rand.NewChaCha8([32]byte{})
	s.sweep(t, func(try func(string, []byte)) {
		// Past the meta pages: with one of those bad, bbolt goes back a commit, as after a power cut.
		for at := 2 * os.Getpagesize(); at < len(bytes.TrimRight(s.sound, "\x00")); at += sector {
			content := bytes.Clone(s.sound)
			clear(content[at : at+sector])
			try(fmt.Sprint("zeros at ", at), content)
			_, _ = noise.Read(content[at : at+sector]) // it never fails
			try(fmt.Sprint("noise at ", at), content)
		}
	})
}

func TestAChangedKeyOrValueIsNeverReadAsData(t *testing.T) {
	s := newSample(t)
	s.sweep(t, func(try func(string, []byte)) {
		for _, word := range []string{"record-", "value ", "header of", "graph of", "every", "only-", "small", "middling"} {
			for at := range s.sound {
				if !bytes.HasPrefix(s.sound[at:], []byte(word)) {
					continue
				}
				for _, changed := range []byte{'!', '~'} { // so that it sorts too early, or too late
					content := bytes.Clone(s.sound)
					content[at] = changed
					try(fmt.Sprintf("%q at %d", changed, at), content)
				}
			}
		}
	})
}

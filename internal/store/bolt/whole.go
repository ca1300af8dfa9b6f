package bolt

import (
	"bytes"
	"encoding/binary"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/store"
)

func (t *tx) Whole(id string) (store.Write, error) {
	head, err := t.Head(id)
	if err != nil {
		return store.Write{}, err
	}
	w := store.Write{ID: id, Head: head, Records: map[string][]byte{}}
	err = t.store.guard(func() error {
		plan := t.shelf(planBucket(id))
		// Every entry is checked, since damage to a key could make a record look like something else.
		return plan.bucket.ForEach(func(key, sealed []byte) error {
			value, err := plan.unseal(key, sealed)
			if err != nil {
				return err
			}
			if name, ok := bytes.CutPrefix(key, recordKey("")); ok {
				w.Records[string(name)] = bytes.Clone(value)
			} else if bytes.Equal(key, tagsKey) {
				w.Created = time.UnixMicro(int64(^binary.BigEndian.Uint64(value))).UTC()
				w.Tags = strings.FieldsFunc(string(value[timeBytes:]), func(r rune) bool { return r == 0 })
			}
			return nil
		})
	})
	return w, err
}

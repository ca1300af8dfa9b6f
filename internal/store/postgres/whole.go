package postgres

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/planstep/planstep/internal/store"
)

func (t *tx) Whole(id string) (store.Write, error) {
	head, err := t.Head(id)
	if err != nil {
		return store.Write{}, err
	}
	w := store.Write{ID: id, Head: head, Records: map[string][]byte{}}
	t.allowance += time.Minute // the number of its records is not known
	t.queue(`SELECT key, value FROM planstep_records WHERE plan = $1`, []byte(id)).Query(collectInto(w.Records))
	t.queue(`SELECT tag, created FROM planstep_tags WHERE plan = $1`, []byte(id)).Query(func(rows pgx.Rows) error {
		var tag string
		var created int64
		_, err := pgx.ForEachRow(rows, []any{&tag, &created}, func() error {
			w.Tags, w.Created = append(w.Tags, tag), time.UnixMicro(created).UTC()
			return nil
		})
		return err
	})
	err = t.send()
	return w, err
}

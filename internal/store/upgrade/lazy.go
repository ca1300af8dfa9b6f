package upgrade

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/planstep/planstep/internal/store"
)

// OnFirstWrite gives fn a transaction in today's format over one that may have an older format. It migrates in
// memory what fn reads, so that reading changes nothing, and calls All before the first write.
func OnFirstWrite(tx store.Tx, format int, fn func(store.Tx) error) error {
	if format == store.Format {
		return fn(tx)
	}
	l := &lazy{Tx: tx, format: format, read: map[string]store.Write{}}
	err := fn(l)
	return cmp.Or(l.failure, err)
}

type lazy struct {
	store.Tx
	// format becomes today's at the first write.
	format int
	read   map[string]store.Write
	// failure is that of All. It undoes the transaction, whatever fn makes of it.
	failure error
}

func (l *lazy) Whole(id string) (store.Write, error) {
	if l.format == store.Format {
		return l.Tx.Whole(id)
	}
	if w, migrated := l.read[id]; migrated {
		return w, nil
	}
	old, err := l.Tx.Whole(id)
	if err != nil {
		return store.Write{}, err
	}
	w, err := migrate(old, l.format)
	if err != nil {
		return w, fmt.Errorf("the stored plan %s cannot be read, and was left as it is: %w", id, err)
	}
	l.read[id] = w
	return w, nil
}

func (l *lazy) Head(id string) (store.Head, error) {
	if l.format == store.Format {
		return l.Tx.Head(id)
	}
	w, err := l.Whole(id)
	return w.Head, err
}

func (l *lazy) Records(id string, keys ...string) (map[string][]byte, error) {
	if l.format == store.Format {
		return l.Tx.Records(id, keys...)
	}
	w, err := l.Whole(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	records := map[string][]byte{}
	for _, key := range keys {
		if value, exists := w.Records[key]; exists {
			records[key] = value
		}
	}
	return records, err
}

func (l *lazy) Scan(tag string, visit func(id string, header []byte) bool) error {
	var failure error
	err := l.Tx.Scan(tag, func(id string, _ []byte) bool {
		defer delete(l.read, id) // or a list would hold the whole store in memory
		head, err := l.Head(id)
		failure = err
		return err == nil && visit(id, head.Header)
	})
	return errors.Join(err, failure)
}

func (l *lazy) Save(w store.Write) error {
	if err := l.migrateAll(); err != nil {
		return err
	}
	return l.Tx.Save(w)
}

func (l *lazy) Delete(id string) error {
	if err := l.migrateAll(); err != nil {
		return err
	}
	return l.Tx.Delete(id)
}

func (l *lazy) migrateAll() error {
	if l.format < store.Format {
		l.failure, l.format = All(l.Tx, l.format), store.Format
	}
	return l.failure
}

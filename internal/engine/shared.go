package engine

import (
	"errors"
	"time"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
)

// A shared record belongs to a workspace, and to no plan. The store keeps it as
// it does a plan, but under an id and a tag that no plan has.
const sharedKey = "v"

// sharedName says which shared record is meant.
type sharedName struct {
	Tenant    string `json:"tenant,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Kind is one word, and is stored. Key tells apart the records of a kind, and may be empty.
	Kind string `json:"kind"`
	Key  string `json:"key,omitempty"`
}

func (n sharedName) id() string { return tag(store.TagShared, n.Tenant, n.Workspace, n.Kind, n.Key) }

type sharedHeader struct {
	sharedName
	Updated time.Time `json:"updated"`
}

// readShared decodes a shared record into a pointer, and leaves that alone if there is no such record.
func (t *txn) readShared(name sharedName, into any) error {
	found, err := t.Records(name.id(), sharedKey)
	if err != nil || found[sharedKey] == nil {
		return err
	}
	return decodeRecord(name.id(), sharedKey, found[sharedKey], into)
}

// editShared reads a shared record into a pointer, and saves that after change
// has run. Other updates of the record wait. Load any plan first, so that locks
// are taken in one order.
func (t *txn) editShared(name sharedName, value any, change func() error) error {
	id := name.id()
	if err := t.Lock(id); err != nil {
		return err
	}
	header := sharedHeader{sharedName: name}
	head, err := t.Head(id)
	if err == nil {
		err = errors.Join(decodeRecord(id, headerKey, head.Header, &header), t.readShared(name, value))
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	if header.Updated, err = t.Now(); err != nil {
		return err
	}
	head.Header = text.JSON(header)
	return t.Save(store.Write{
		ID: id, Head: head, Tags: []string{store.TagShared},
		Records: map[string][]byte{sharedKey: text.JSON(value)},
	})
}

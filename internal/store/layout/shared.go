package layout

import (
	"time"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
)

// A shared record belongs to a workspace, and to no plan. The store keeps it as it does a plan with this one
// record, but under an id and a tag that no plan has.
const sharedKey = "v"

// SharedName says which shared record is meant.
type SharedName struct {
	Tenant    string `json:"tenant,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Kind is one word, and is stored. Key tells apart the records of a kind, and may be empty.
	Kind string `json:"kind"`
	Key  string `json:"key,omitempty"`
}

// ID is the record's id in the store.
func (n SharedName) ID() string { return tag(store.TagShared, n.Tenant, n.Workspace, n.Kind, n.Key) }

// SharedHeader is the header of a shared record.
type SharedHeader struct {
	SharedName
	Updated time.Time `json:"updated"`
}

// DecodeSharedHeader reads the header of the shared record with this id.
func DecodeSharedHeader(id string, stored []byte) (header SharedHeader, err error) {
	err = decode(id, "header", stored, &header)
	return header, err
}

// ReadShared decodes a shared record into a pointer, and leaves that alone if there is no such record.
func (t *Tx) ReadShared(name SharedName, into any) error {
	found, err := t.Records(name.ID(), sharedKey)
	if err != nil || found[sharedKey] == nil {
		return err
	}
	return decode(name.ID(), sharedKey, found[sharedKey], into)
}

// EditShared reads a shared record into a pointer, and saves that after change has run. Other updates of the
// record wait. Load any plan first, so that locks are taken in one order.
func (t *Tx) EditShared(name SharedName, value any, change func() error) error {
	if err := t.Lock(name.ID()); err != nil {
		return err
	}
	if err := t.ReadShared(name, value); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	now, err := t.Now()
	if err != nil {
		return err
	}
	return t.Save(store.Write{
		ID: name.ID(), Head: store.Head{Header: text.JSON(SharedHeader{name, now})}, Tags: []string{store.TagShared},
		Records: map[string][]byte{sharedKey: text.JSON(value)},
	})
}

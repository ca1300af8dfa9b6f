// Package layout says how a plan is kept in a store: as a head that every operation reads, JSON records that are
// read when they are needed, and tags. All of that is the store's format, so a change needs a step in package upgrade.
package layout

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Tx reads and writes plans in a transaction of the store.
type Tx struct {
	store.Tx
	failure error
}

// Failure is the first error in reading a plan's record, which the plan has no way to return. Whoever has used
// a loaded plan must ask, and drop what they made of it if there is one.
func (t *Tx) Failure() error { return t.failure }

// Load reads a plan's head, or returns store.ErrNotFound. The plan reads its records through the transaction.
func (t *Tx) Load(id string) (*plan.Plan, error) {
	head, err := t.Head(id)
	if err != nil {
		return nil, err
	}
	return load(head, &source{tx: t, planID: id, fetched: map[string][]byte{}})
}

// LoadWhole also copies all the plan's records. It decodes them when they are used, which may be after the transaction.
func (t *Tx) LoadWhole(id string) (*plan.Plan, error) {
	whole, err := t.Whole(id)
	if err != nil {
		return nil, err
	}
	return load(whole.Head, &source{tx: t, planID: id, fetched: whole.Records, whole: true})
}

func load(head store.Head, records *source) (*plan.Plan, error) {
	if store.IsShared(records.planID) {
		return nil, store.ErrNotFound
	}
	header, err := DecodeHeader(records.planID, head.Header)
	if err != nil {
		return nil, err
	}
	if records.plan, err = plan.Load(header, head.Graph, records); err != nil {
		return nil, damaged(records.planID, err)
	}
	return records.plan, nil
}

// DecodeHeader reads the header of the plan with this id.
func DecodeHeader(id string, stored []byte) (header plan.Header, err error) {
	err = decode(id, "header", stored, &header)
	return header, err
}

// Headers visits the plans that have a tag, newest first, until visit returns false.
func (t *Tx) Headers(tag string, visit func(plan.Header) bool) error {
	var damage error
	err := t.Scan(tag, func(id string, stored []byte) bool {
		var header plan.Header
		header, damage = DecodeHeader(id, stored)
		return damage == nil && visit(header)
	})
	if damage != nil {
		return damage
	}
	return err
}

// SaveNew writes a plan that the store does not have.
func (t *Tx) SaveNew(p *plan.Plan) error { return t.save(p, nil) }

// SaveChanges writes what has changed in a plan, which was loaded with this header.
func (t *Tx) SaveChanges(p *plan.Plan, before plan.Header) error { return t.save(p, Tags(before)) }

func (t *Tx) save(p *plan.Plan, oldTags []string) error {
	texts, changed := p.Unsaved()
	if !changed {
		return nil
	}
	write := store.Write{
		ID: p.ID, Created: p.Created, Records: encodeTexts(texts),
		Head: store.Head{Header: text.JSON(p.Header), Graph: p.Graph()},
	}
	if tags := Tags(p.Header); !slices.Equal(tags, oldTags) {
		write.Tags = tags
	}
	return t.Save(write)
}

func decode(id, key string, stored []byte, into any) error {
	if err := json.Unmarshal(stored, into); err != nil {
		return damaged(id, fmt.Errorf("record %q: %w", key, err))
	}
	return nil
}

func damaged(id string, err error) error {
	return fmt.Errorf("the stored plan %s is damaged, and was left as it is: %w", id, err)
}

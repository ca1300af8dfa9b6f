package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// Copied counts the plans of a copy.
type Copied struct {
	// Written plans were new to the other store, or behind there.
	Written int
	// Present plans were there already, as they are here or further on.
	Present int
	// Diverged names the plans that have changed in both stores, or are another tenant's there, and were left alone.
	Diverged []string
}

// CopyTo copies every tenant's plans, exactly as stored, into another store. Each
// plan is copied as it stood at one moment, and writers wait for only one plan
// at a time. Repeating a copy is safe. If a tenant is given, the copies of the
// default tenant's plans belong to it.
func (e *Engine) CopyTo(ctx context.Context, target store.Store, tenant string) (Copied, error) {
	var ids []string
	err := e.read(ctx, func(t *txn) error {
		return t.scan(tagAll, func(h plan.Header) bool {
			ids = append(ids, h.ID)
			return true
		})
	})
	var copied Copied
	for _, id := range ids {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = e.copyPlan(ctx, id, tenant, target, &copied)
		}
	}
	return copied, err
}

func (e *Engine) copyPlan(ctx context.Context, id, tenant string, target store.Store, copied *Copied) error {
	var ours *plan.Plan
	var write store.Write
	err := e.read(ctx, func(t *txn) (err error) {
		if ours, _, err = t.load(id); errors.Is(err, store.ErrNotFound) {
			return nil // deleted meanwhile
		} else if err != nil {
			return err
		}
		ours.Tenant = cmp.Or(ours.Tenant, tenant)
		write = store.Write{ID: id, Created: ours.Created, Tags: tagsOf(ours.Header), Head: store.Head{Header: text.JSON(ours.Header), Graph: ours.Graph()}}
		write.Records, err = t.Records(id, allKeys(ours)...)
		return err
	})
	if err != nil || ours == nil {
		return err
	}
	return e.transact(ctx, target.Update, func(t *txn) error {
		if err := t.Lock(id); err != nil {
			return err
		}
		theirs, texts, err := t.load(id)
		if errors.Is(err, store.ErrNotFound) {
			copied.Written++
			return t.Save(write)
		} else if err != nil {
			return err
		}
		// Histories only grow, so one store is ahead if they agree on the last event that both have.
		shared := eventKey(min(ours.Events, theirs.Events))
		texts.fetch(shared)
		switch {
		case ours.Tenant != theirs.Tenant || string(texts.fetched[shared]) != string(write.Records[shared]):
			copied.Diverged = append(copied.Diverged, id)
		case ours.Events > theirs.Events || ours.Events == theirs.Events && ours.Updated.After(theirs.Updated):
			copied.Written++
			return t.Save(write)
		default:
			copied.Present++
		}
		return nil
	})
}

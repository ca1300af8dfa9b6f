// Package backup copies one store into another, or into a new file, while servers use it.
package backup

import (
	"bytes"
	"context"
	"errors"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/text"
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

// Copy copies every tenant's plans and shared records into another store. Each plan is copied as it stood at one
// moment, and writers wait for only one plan at a time. Repeating a copy is safe. If a tenant is given, the
// copies of what the default tenant has belong to it.
func Copy(ctx context.Context, source, target store.Store, tenant string) (Copied, error) {
	var ids []string
	err := source.View(ctx, func(tx store.Tx) (err error) {
		ids, err = store.IDs(tx)
		return err
	})
	c := &copier{source: source, target: target, tenant: tenant}
	for _, id := range ids {
		if err != nil {
			break
		}
		err = c.copyOne(ctx, id)
	}
	return c.Copied, err
}

type copier struct {
	Copied
	source, target store.Store
	tenant         string
}

func (c *copier) copyOne(ctx context.Context, id string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var whole store.Write
	err := c.source.View(ctx, func(tx store.Tx) (err error) {
		whole, err = tx.Whole(id)
		return err
	})
	switch {
	case errors.Is(err, store.ErrNotFound): // it has been deleted meanwhile
		return nil
	case err != nil:
		return err
	case store.IsShared(id):
		return c.copyShared(ctx, whole)
	}
	return c.copyPlan(ctx, whole)
}

// write saves a copy if the target has none, or if replaces says so of the header that the target has.
func (c *copier) write(
	ctx context.Context, w store.Write, replaces func(tx store.Tx, header []byte) (bool, error),
) (written bool, err error) {
	err = c.target.Update(ctx, func(tx store.Tx) error {
		if err := tx.Lock(w.ID); err != nil {
			return err
		}
		head, err := tx.Head(w.ID)
		if errors.Is(err, store.ErrNotFound) {
			written, err = true, nil
		} else if err == nil {
			written, err = replaces(tx, head.Header)
		}
		if err != nil || !written {
			return err
		}
		return tx.Save(w)
	})
	return written, err
}

func (c *copier) copyPlan(ctx context.Context, w store.Write) error {
	ours, err := layout.DecodeHeader(w.ID, w.Header)
	if err != nil {
		return err
	}
	if ours.Tenant == "" && c.tenant != "" {
		ours.Tenant = c.tenant
		w.Header, w.Tags = text.JSON(ours), layout.Tags(ours)
	}
	var diverged bool
	written, err := c.write(ctx, w, func(tx store.Tx, header []byte) (bool, error) {
		theirs, err := layout.DecodeHeader(w.ID, header)
		if err != nil {
			return false, err
		}
		// Histories only grow, so one store is ahead if they agree on the last event that both have.
		last := layout.EventKey(min(ours.Events, theirs.Events))
		found, err := tx.Records(w.ID, last)
		diverged = ours.Tenant != theirs.Tenant || !bytes.Equal(found[last], w.Records[last])
		ahead := ours.Events > theirs.Events || ours.Events == theirs.Events && ours.Updated.After(theirs.Updated)
		return ahead && !diverged, err
	})
	switch {
	case err != nil:
		return err
	case diverged:
		c.Diverged = append(c.Diverged, w.ID)
	case written:
		c.Written++
	default:
		c.Present++
	}
	return nil
}

// copyShared keeps the later of two records, since they have no history to compare.
func (c *copier) copyShared(ctx context.Context, w store.Write) error {
	ours, err := layout.DecodeSharedHeader(w.ID, w.Header)
	if err != nil {
		return err
	}
	if ours.Tenant == "" && c.tenant != "" {
		ours.Tenant = c.tenant
		w.ID, w.Header = ours.ID(), text.JSON(ours)
	}
	_, err = c.write(ctx, w, func(_ store.Tx, header []byte) (bool, error) {
		theirs, err := layout.DecodeSharedHeader(w.ID, header)
		return ours.Updated.After(theirs.Updated), err
	})
	return err
}

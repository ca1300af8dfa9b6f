package engine

import (
	"bytes"
	"context"
	"encoding/json"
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

// CopyTo copies every tenant's plans and shared records, exactly as stored, into
// another store. Each plan is copied as it stood at one moment, and writers wait
// for only one plan at a time. Repeating a copy is safe. If a tenant is given,
// the copies of what the default tenant has belong to it.
func (e *Engine) CopyTo(ctx context.Context, target store.Store, tenant string) (Copied, error) {
	c := &copier{Engine: e, target: target, tenant: tenant}
	var planIDs []string
	var shared []sharedName
	err := e.read(ctx, func(t *txn) error {
		err := t.scan(store.TagPlans, func(h plan.Header) bool {
			planIDs = append(planIDs, h.ID)
			return true
		})
		if err != nil {
			return err
		}
		return t.Scan(store.TagShared, func(_ string, header []byte) bool {
			var name sharedName
			if err := json.Unmarshal(header, &name); err != nil {
				t.failure = damaged("list", err)
			}
			shared = append(shared, name)
			return t.failure == nil
		})
	})
	if err == nil {
		err = copyEach(ctx, planIDs, c.copyPlan)
	}
	if err == nil {
		err = copyEach(ctx, shared, c.copyShared)
	}
	return c.Copied, err
}

func copyEach[T any](ctx context.Context, all []T, copyOne func(context.Context, T) error) error {
	for _, one := range all {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := copyOne(ctx, one); err != nil {
			return err
		}
	}
	return nil
}

type copier struct {
	*Engine
	Copied
	target store.Store
	tenant string
}

// readWhole reads all of a plan or shared record, decodes its header, and lets
// adapt change the write. It returns nil for one that has been deleted meanwhile.
func (c *copier) readWhole(
	ctx context.Context, id string, header any, adapt func(*txn, *store.Write) error,
) (whole *store.Write, err error) {
	err = c.read(ctx, func(t *txn) error {
		write, err := t.Whole(id)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if err := decodeRecord(id, headerKey, write.Header, header); err != nil {
			return err
		}
		whole = &write
		return adapt(t, whole)
	})
	return whole, err
}

// write saves a copy if the target has none, or if replaces says so once the target's header is decoded.
func (c *copier) write(
	ctx context.Context, w store.Write, theirs any, replaces func(*txn) (bool, error),
) (written bool, err error) {
	err = c.transact(ctx, c.target.Update, func(t *txn) error {
		if err := t.Lock(w.ID); err != nil {
			return err
		}
		head, err := t.Head(w.ID)
		if errors.Is(err, store.ErrNotFound) {
			written, err = true, nil
		} else if err == nil {
			if err = decodeRecord(w.ID, headerKey, head.Header, theirs); err == nil {
				written, err = replaces(t)
			}
		}
		if err != nil || !written {
			return err
		}
		return t.Save(w)
	})
	return written, err
}

func (c *copier) copyPlan(ctx context.Context, id string) error {
	var ours, theirs plan.Header
	whole, err := c.readWhole(ctx, id, &ours, func(t *txn, w *store.Write) error {
		if ours.Tenant != "" || c.tenant == "" {
			return nil
		}
		ours.Tenant = c.tenant
		w.Header, w.Tags = text.JSON(ours), tagsOf(ours)
		return nil
	})
	if err != nil || whole == nil {
		return err
	}
	var diverged bool
	written, err := c.write(ctx, *whole, &theirs, func(t *txn) (bool, error) {
		// Histories only grow, so one store is ahead if they agree on the last event that both have.
		last := eventKey(min(ours.Events, theirs.Events))
		found, err := t.Records(id, last)
		diverged = ours.Tenant != theirs.Tenant || !bytes.Equal(found[last], whole.Records[last])
		ahead := ours.Events > theirs.Events || ours.Events == theirs.Events && ours.Updated.After(theirs.Updated)
		return ahead && !diverged, err
	})
	switch {
	case err != nil:
		return err
	case diverged:
		c.Diverged = append(c.Diverged, id)
	case written:
		c.Written++
	default:
		c.Present++
	}
	return nil
}

// copyShared keeps the later of two records, since they have no history to compare.
func (c *copier) copyShared(ctx context.Context, name sharedName) error {
	var ours, theirs sharedHeader
	whole, err := c.readWhole(ctx, name.id(), &ours, func(t *txn, w *store.Write) error {
		if ours.Tenant == "" && c.tenant != "" {
			ours.Tenant = c.tenant
			w.ID, w.Header = ours.id(), text.JSON(ours)
		}
		return nil
	})
	if err != nil || whole == nil {
		return err
	}
	_, err = c.write(ctx, *whole, &theirs, func(*txn) (bool, error) { return ours.Updated.After(theirs.Updated), nil })
	return err
}

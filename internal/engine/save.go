package engine

import (
	"slices"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/feature"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// save writes what has changed in a plan, which had these tags before.
func (t *txn) save(p *plan.Plan, oldTags []string) error {
	texts, changed := p.Unsaved()
	if !changed {
		return nil
	}
	if err := t.refuseIfNewer(p.ID); err != nil {
		return err
	}
	graph := p.Graph() // before the header, to which it may add a feature
	write := store.Write{
		ID: p.ID, Created: p.Created, Format: formatOf(p.Header), Records: t.records(p.ID, texts),
		Head: store.Head{Header: t.encode(p.ID, headerKey, p.Header), Graph: graph},
	}
	if tags := tagsOf(p.Header); !slices.Equal(tags, oldTags) {
		write.Tags = tags
	}
	return t.Save(write)
}

// Delete removes a plan that has been loaded, unless only a newer build may change it.
func (t *txn) Delete(id string) error {
	if err := t.refuseIfNewer(id); err != nil {
		return err
	}
	return t.Tx.Delete(id)
}

// formatOf is the oldest format of store that may hold a plan.
func formatOf(h plan.Header) int {
	if h.Features == "" {
		return store.FirstFormat
	}
	return store.FeaturesFormat
}

// noteFeatures remembers which features of a stored plan this build lacks.
func (t *txn) noteFeatures(h plan.Header) {
	if missing := feature.Missing(h.Features); len(missing) > 0 {
		if t.lacking == nil {
			t.lacking = map[string][]string{}
		}
		t.lacking[h.ID] = missing
	}
}

// refuseIfNewer refuses a change to a loaded plan that names a feature which this build lacks.
func (t *txn) refuseIfNewer(id string) error {
	missing := t.lacking[id]
	if missing == nil {
		return nil
	}
	return plan.Refuse(plan.StoreUnavailable, "",
		"Plan %s uses %s, which this version of planstep lacks. It can be read, but changing it needs a newer planstep. "+
			"Other plans are not affected.", id, text.List(missing))
}

package engine

import (
	"slices"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// save writes what has changed in a plan, which had these tags before.
func (t *txn) save(p *plan.Plan, oldTags []string) error {
	texts, changed := p.Unsaved()
	if !changed {
		return nil
	}
	write := store.Write{
		ID: p.ID, Created: p.Created, Records: encodeTexts(texts),
		Head: store.Head{Header: text.JSON(p.Header), Graph: p.Graph()},
	}
	if tags := tagsOf(p.Header); !slices.Equal(tags, oldTags) {
		write.Tags = tags
	}
	return t.Save(write)
}

package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// denialWarnings tell of a recent denial in another plan of this workspace that a new one resembles.
func (e *Engine) denialWarnings(ctx context.Context, planID string, draft plan.Draft) []string {
	const recent, mostPlans = 7 * 24 * time.Hour, 20
	var ids []string
	var denials []plan.Denials
	// The plan is stored, so only a warning is lost if this fails.
	_ = e.read(ctx, func(t *txn) error {
		var denied []plan.Header
		err := t.Headers(layout.TagDenied(t.who.Tenant, e.Place.Workspace), func(h plan.Header) bool {
			denied = append(denied, h)
			return len(denied) < mostPlans
		})
		if err != nil || denied == nil {
			return err
		}
		now, err := t.Now()
		if err != nil {
			return err
		}
		for _, h := range denied {
			if h.ID == planID || now.Sub(h.Denied) > recent {
				continue
			}
			p, err := t.Load(h.ID)
			if err != nil {
				return err
			}
			ids, denials = append(ids, h.ID), append(denials, p.Denials())
		}
		return nil
	})
	for i, in := range denials {
		if title, denial := in.Like(draft); denial != "" {
			return []string{fmt.Sprintf(
				"A person denied %s in the similar plan %s, %s: %s", text.Quote(title), ids[i],
				e.Word("so ask the user before doing that work", "and said"), text.Clip(denial, 500))}
		}
	}
	return nil
}

// ChecklistWarnings are those for a list that has begun a plan.
func (e *Engine) ChecklistWarnings(ctx context.Context, planID string, list plan.Checklist) []string {
	draft := plan.Draft{Goal: list.Goal}
	for _, item := range list.Items {
		draft.Steps = append(draft.Steps, plan.DraftStep{Spec: plan.Spec{Title: item.Step}})
	}
	return e.denialWarnings(ctx, planID, draft)
}

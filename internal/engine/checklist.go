package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/plan"
)

// Checklist makes a plan read as the list sent. With no id it finds the
// checklist that the list continues, or starts one.
func (e *Engine) Checklist(ctx context.Context, planID string, list plan.Checklist) (Revised, error) {
	revised, err := e.applyChecklist(ctx, planID, list, nil)
	if err == nil && revised.PlanID == "" {
		var footing footing
		if footing, err = e.newFooting(ctx); err == nil {
			revised, err = e.applyChecklist(ctx, planID, list, &footing)
		}
	}
	if err != nil || revised.State != plan.StateReadyToAggregate {
		return revised, err
	}
	// The ticks are stored, and the owner's rules have kept the plan open.
	outcome, err := e.close(ctx, &closer{
		planID: revised.PlanID, agent: e.caller.agent,
		apply: func(p *plan.Plan, call plan.Call) (bool, error) { return p.CloseChecklist(call, list) },
	})
	if revised.Checking = errors.Is(err, jobs.ErrRunning); err != nil && !revised.Checking {
		return revised, err
	}
	revised.Overview, revised.Repeated = outcome.Overview, revised.Repeated && outcome.repeated
	return revised, nil
}

// applyChecklist stores a list. Without a footing it starts no plan, and returns none for a list that continues none.
func (e *Engine) applyChecklist(
	ctx context.Context, planID string, list plan.Checklist, footing *footing,
) (Revised, error) {
	var revised Revised
	err := e.write(ctx, Executor, func(t *txn) (err error) {
		id := planID
		if id == "" {
			if id, err = t.findChecklist(list); err != nil {
				return err
			}
		}
		if id != "" {
			return t.change(id, e.caller.agent, func(p *plan.Plan, call plan.Call) error {
				if finishes(list) {
					rules, err := e.rulesOf(p)
					if err != nil {
						return err
					}
					call.Ruled = rules.OnClosing()
				}
				effect, err := p.ApplyChecklist(call, list)
				revised.Effect, revised.Overview = effect, p.Overview(call.Now)
				return e.admit(p, err, nil)
			})
		}
		call, err := t.call(e.caller.agent)
		if err != nil || footing == nil {
			return err
		}
		call.Ruled, revised.Rules = footing.OnClosing(), e.describe(footing.Rules)
		p, err := plan.NewChecklist(call, footing.header(t), list)
		if err != nil {
			return err
		}
		revised.Started, revised.Overview = true, p.Overview(call.Now)
		if err := e.admit(p, nil, nil); err != nil {
			return err
		}
		if err := footing.bind(t, p, call); err != nil {
			return err
		}
		return t.save(p, nil)
	})
	return revised, err
}

// findChecklist returns the id of the checklist that a list continues, if any. Of
// several in this worktree, it is the latest of those with the most items in common.
func (t *txn) findChecklist(list plan.Checklist) (string, error) {
	// Agents leave lists unfinished, and each candidate costs a load and a read of each of its items.
	const mostCandidates, mostItems = 100, 10_000
	workspace := t.engine.Place.Workspace
	open := tagOpenChecklist(t.who.Tenant, workspace)
	if err := t.Lock(open); err != nil {
		return "", err
	}
	latest, err := t.finishedBy(list)
	if err != nil {
		return "", err
	}
	var candidates []plan.Header
	err = t.scan(open, func(h plan.Header) bool {
		candidates = append(candidates, h)
		return len(candidates) < mostCandidates
	})
	if err != nil {
		return "", err
	}
	mostShared, itemsRead := 0, 0
	if latest.ID != "" {
		mostShared = len(list.Items)
	}
	for _, h := range candidates {
		later := h.Updated.After(latest.Updated)
		if h.Dir != t.engine.Place.Dir || !later && mostShared == len(list.Items) {
			continue
		}
		if itemsRead > mostItems {
			break
		}
		itemsRead += h.Total
		p, _, err := t.load(h.ID)
		if errors.Is(err, store.ErrNotFound) || err == nil && p.State.Closed() {
			continue // since the scan, by an update that named it
		} else if err != nil {
			return "", err
		}
		shared := p.Shared(list.Items)
		if (shared > mostShared || shared == mostShared && later) && p.ContinuedBy(list) {
			latest, mostShared = h, shared
		}
	}
	return latest.ID, nil
}

// finishedBy returns the latest checklist that this very call closed, since it may be a repeat.
func (t *txn) finishedBy(list plan.Checklist) (found plan.Header, err error) {
	if !finishes(list) {
		return found, nil
	}
	err = t.scan(tagDoneChecklist(t.who.Tenant, t.engine.Place.Workspace, list.Fingerprint()), func(h plan.Header) bool {
		if h.Dir == t.engine.Place.Dir && !list.Restates((&source{txn: t, planID: h.ID}).Charter()) {
			found = h
		}
		return found.ID == ""
	})
	return found, err
}

// finishes reports whether a list leaves nothing to do, and so may close its plan.
func finishes(list plan.Checklist) bool {
	return !slices.ContainsFunc(list.Items, func(item plan.Item) bool {
		return item.Status != plan.Completed && item.Status != plan.Skipped
	})
}

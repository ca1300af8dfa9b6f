package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Checklist makes a plan read as the list sent. With no id it finds the
// checklist that the list continues, or starts one.
func (e *Engine) Checklist(ctx context.Context, planID string, list plan.Checklist) (Revised, error) {
	revised, err := e.storeChecklist(ctx, planID, list)
	if err != nil || revised.State != plan.StateReadyToAggregate {
		return revised, err
	}
	// The ticks are stored, and the plan is still open: closing it takes a look at the files or the messages.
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

// storeChecklist finds the plan that a list is for before it takes the lock, so as to look at the files first.
func (e *Engine) storeChecklist(ctx context.Context, planID string, list plan.Checklist) (revised Revised, err error) {
	if err := e.Require(Executor); err != nil {
		return revised, err
	}
	var at site
	err = e.read(ctx, func(t *txn) (err error) {
		if planID == "" {
			planID, err = t.findChecklist(list)
		}
		if err == nil && planID != "" {
			at, err = t.locate(validate.ExecuteArgs{PlanID: planID, Agent: e.caller.agent}, plan.Request{Reports: true})
		}
		return err
	})
	if err != nil {
		return revised, err
	} else if planID == "" {
		return e.startChecklist(ctx, list)
	}
	err = e.changeAt(ctx, at, e.observe(ctx, at), func(_ *txn, p *plan.Plan, call plan.Call) (err error) {
		revised, err = e.applyChecklist(p, call, list)
		return err
	})
	return revised, err
}

func (e *Engine) applyChecklist(p *plan.Plan, call plan.Call, list plan.Checklist) (Revised, error) {
	if finishes(list) {
		rules, err := e.RulesOf(p)
		if err != nil {
			return Revised{}, err
		}
		call.Ruled = rules.OnClosing() || p.StopsClosing(call) || p.Folders() != nil
	}
	effect, err := p.ApplyChecklist(call, list)
	revised := Revised{Effect: effect, Overview: p.Overview(call.Now), Agent: call.Agent}
	revised.Caused = p.FindingsCausedBy(effect)
	return revised, e.admit(p, err, nil)
}

// startChecklist makes a plan of a list, unless another call has just made one that the list continues.
func (e *Engine) startChecklist(ctx context.Context, list plan.Checklist) (revised Revised, _ error) {
	origin, err := e.newOrigin(ctx)
	if err != nil {
		return revised, err
	}
	err = e.write(ctx, Executor, func(t *txn) error {
		if err := t.Lock(layout.TagOpenChecklist(t.who.Tenant, e.Place.Workspace)); err != nil {
			return err
		}
		id, err := t.findChecklist(list)
		if err != nil {
			return err
		} else if id != "" {
			return t.change(id, e.caller.agent, func(p *plan.Plan, call plan.Call) (err error) {
				revised, err = e.applyChecklist(p, call, list)
				return err
			})
		}
		call, err := t.call(e.caller.agent)
		if err != nil {
			return err
		}
		// Nothing shows how the files stood before items that come already completed.
		call.Via, call.Seen = e.Place.Dir, &plan.Sighting{Snapshot: origin.snapshot.Tree}
		call.Ruled = origin.OnClosing()
		p, err := plan.NewChecklist(call, origin.header(t), list)
		if err != nil {
			return err
		}
		p.NoteStart(call, origin.snapshot.Tree, origin.snapshot.Commit)
		revised = Revised{Started: true, Agent: call.Agent, Overview: p.Overview(call.Now), Rules: e.describe(origin.Rules)}
		if err := e.admit(p, nil, nil); err != nil {
			return err
		}
		if err := origin.bind(t, p, call); err != nil {
			return err
		}
		return t.add(p)
	})
	if err == nil && revised.Started {
		e.keepSnapshots(revised.PlanID, origin.snapshot.Tree)
	}
	return revised, err
}

// findChecklist returns the id of the checklist that a list continues, if any. Of
// several in this worktree, it is the latest of those with the most items in common.
func (t *txn) findChecklist(list plan.Checklist) (string, error) {
	// Agents leave lists unfinished, and each candidate costs a load and a read of each of its items.
	const mostCandidates, mostItems = 100, 10_000
	open := layout.TagOpenChecklist(t.who.Tenant, t.engine.Place.Workspace)
	latest, err := t.finishedBy(list)
	if err != nil {
		return "", err
	}
	var candidates []plan.Header
	err = t.Headers(open, func(h plan.Header) bool {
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
		p, err := t.Load(h.ID)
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
	done := layout.TagDoneChecklist(t.who.Tenant, t.engine.Place.Workspace, list.Fingerprint())
	err = t.Headers(done, func(h plan.Header) bool {
		if h.Dir == t.engine.Place.Dir && !list.Restates(t.Charter(h.ID)) {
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

package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Revised is the outcome of a revision.
type Revised struct {
	plan.Overview
	plan.Effect
	// Started is true if a checklist began a new plan.
	Started bool
}

// Update applies a revision, all or nothing.
func (e *Engine) Update(ctx context.Context, planID string, update plan.Update) (Revised, error) {
	var revised Revised
	err := e.change(ctx, planID, "", func(p *plan.Plan, call plan.Call) error {
		effect, err := p.Update(call, update)
		problems := plan.Problems(err)
		for i, change := range update.Changes {
			if !effect.Repeated {
				problems = append(problems, e.vetChecks(placeOf(p), change.Checks, fmt.Sprintf("changes[%d].checks", i))...)
			}
		}
		return e.conclude(&revised, p, call, effect, problems)
	})
	return revised, err
}

// conclude validates a revised plan as a whole.
func (e *Engine) conclude(revised *Revised, p *plan.Plan, call plan.Call, effect plan.Effect, problems plan.Refusal) error {
	p.Cap = max(p.Cap, e.MaxSteps) // the operator may have raised it since
	revised.Effect, revised.Overview = effect, p.Overview(call.Now)
	return append(problems, plan.Problems(validate.Graph(p))...).Err()
}

// Checklist makes a plan read as the list sent. With no id it finds the
// checklist that the list continues, or starts one.
func (e *Engine) Checklist(ctx context.Context, planID string, list plan.Checklist) (Revised, error) {
	var revised Revised
	err := e.write(ctx, Executor, func(t *txn) (err error) {
		id := planID
		if id == "" {
			if id, err = t.findChecklist(list); err != nil {
				return err
			}
		}
		if id != "" {
			return t.change(id, "", func(p *plan.Plan, call plan.Call) error {
				effect, err := p.ApplyChecklist(call, list)
				return e.conclude(&revised, p, call, effect, plan.Problems(err))
			})
		}
		call, err := t.call("")
		if err != nil {
			return err
		}
		p, err := plan.NewChecklist(call, e.newHeader(t.who, e.MaxSteps), list)
		if err != nil {
			return err
		}
		revised.Started = true
		if err := e.conclude(&revised, p, call, plan.Effect{}, nil); err != nil {
			return err
		}
		return t.save(p, nil)
	})
	return revised, err
}

// findChecklist returns the id of the latest checklist that a list continues, if any.
func (t *txn) findChecklist(list plan.Checklist) (string, error) {
	// Agents leave lists unfinished, and each candidate costs a load.
	const mostCandidates = 100
	workspace := t.engine.Place.Workspace
	open := tagOpenChecklist(t.who.Tenant, workspace)
	if err := t.Lock(open); err != nil {
		return "", err
	}
	now, err := t.Now()
	if err != nil {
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
	for _, h := range candidates {
		if !h.Updated.After(latest.Updated) {
			continue
		}
		p, _, err := t.load(h.ID)
		if errors.Is(err, store.ErrNotFound) || err == nil && p.State.Closed() {
			continue // since the scan, by an update that named it
		} else if err != nil {
			return "", err
		}
		// With no workspace unrelated chats meet here, and one item in common says nothing.
		recent := workspace != "" && now.Sub(h.Updated) < time.Hour
		if shared := p.Shared(list.Items); 2*shared > len(list.Items) || shared > 0 && recent {
			latest = h
		}
	}
	return latest.ID, nil
}

// finishedBy returns the latest checklist that this very call closed, since it may be a repeat.
func (t *txn) finishedBy(list plan.Checklist) (found plan.Header, err error) {
	if list.Items[len(list.Items)-1].Status != plan.Completed {
		return found, nil
	}
	err = t.scan(tagDoneChecklist(t.who.Tenant, t.engine.Place.Workspace, list.Fingerprint()), func(h plan.Header) bool {
		if !list.Restates((&source{txn: t, planID: h.ID}).Charter()) {
			found = h
		}
		return found.ID == ""
	})
	return found, err
}

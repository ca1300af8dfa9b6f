package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// txn is a store transaction on behalf of a principal.
type txn struct {
	store.Tx
	engine *Engine
	who    Principal
	// failure is the first error in loading a text, which a plan cannot return.
	failure error
	// from is the worktree that the call names, and toMark are the linked files to mark after the commit.
	from   string
	toMark []Copy
	// expected are the keys of records to read with the head of the next plan that is loaded.
	expected []string
}

func (t *txn) call(agent string) (plan.Call, error) {
	now, err := t.Now()
	return plan.Call{
		Now: now.UTC().Truncate(time.Millisecond), By: t.who.Actor, Agent: agent, Caller: t.who.Name,
		Lease: t.engine.Lease, MaxAttempts: t.engine.MaxAttempts,
	}, err
}

func damaged(id string, err error) error {
	return fmt.Errorf("the stored plan %s is damaged, and was left as it is: %w", id, err)
}

// load reads a plan of any tenant.
func (t *txn) load(id string) (*plan.Plan, *source, error) {
	if store.IsShared(id) {
		return nil, nil, store.ErrNotFound
	}
	keys := t.expected
	t.expected = nil
	head, records, err := t.HeadAndRecords(id, keys...)
	if err != nil {
		return nil, nil, err
	}
	var header plan.Header
	if err := decodeRecord(id, headerKey, head.Header, &header); err != nil {
		return nil, nil, err
	}
	texts := &source{txn: t, planID: id}
	texts.keep(keys, records)
	p, err := plan.Load(header, head.Graph, texts)
	if err != nil {
		return nil, nil, damaged(id, err)
	}
	texts.plan = p
	return p, texts, nil
}

// loadOwn reads one of the principal's plans. Another tenant's is unknown.
func (t *txn) loadOwn(id string) (*plan.Plan, *source, error) {
	p, texts, err := t.load(id)
	if errors.Is(err, store.ErrNotFound) || err == nil && p.Tenant != t.who.Tenant {
		return nil, nil, t.unknownPlan(id)
	}
	return p, texts, err
}

// open reads the time after the plan, since it may have had to wait for it.
func (t *txn) open(id, agent string) (*plan.Plan, plan.Call, error) {
	p, _, err := t.loadOwn(id)
	if err != nil {
		return nil, plan.Call{}, err
	}
	call, err := t.call(agent)
	call.Via = t.engine.ownWorktree(p)
	if call.Worktree = call.Via; agent == "" && call.By == plan.ByAgent {
		call.Agent = p.Unnamed(call)
	}
	return p, call, err
}

func (t *txn) unknownPlan(id string) error {
	var recent []string
	err := t.scan(tagState(t.who.Tenant, false), func(h plan.Header) bool {
		recent = append(recent, h.ID)
		return len(recent) < 50
	})
	if err != nil {
		return err
	}
	return plan.Refuse(plan.UnknownPlan, "plan_id", "There is no plan %s.%s", text.Quote(id), text.Suggest(id, recent)).
		Advise(advice.FindPlan{})
}

func (t *txn) change(id, agent string, fn func(*plan.Plan, plan.Call) error) error {
	p, call, err := t.open(id, agent)
	if err != nil {
		return err
	}
	before := p.Header
	if err := t.engine.caller.permit.use(p, call); err != nil {
		return err
	}
	if p.File != "" {
		err = t.changeLinked(p, call, fn)
	} else {
		err = fn(p, call)
	}
	if err != nil {
		return err
	}
	return t.save(p, tagsOf(before))
}

func (t *txn) scan(tag string, visit func(plan.Header) bool) error {
	return t.Scan(tag, func(_ string, raw []byte) bool {
		var header plan.Header
		if err := json.Unmarshal(raw, &header); err != nil {
			t.failure = damaged("list", err)
			return false
		}
		return visit(header)
	})
}

package engine

import (
	"errors"
	"time"

	"github.com/planstep/planstep/internal/notify"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// txn is a store transaction on behalf of a principal.
type txn struct {
	layout.Tx
	engine *Engine
	who    Principal
	// from is the worktree that the call names, and toMark are the linked files to mark after the commit.
	from   string
	toMark []Copy
	// needed is what the plan needed of a person before the change, and toSend tells of what it has come to need.
	needed map[plan.Need]bool
	toSend []notify.Event
}

func (t *txn) call(agent string) (plan.Call, error) {
	now, err := t.Now()
	return plan.Call{
		Now: now.UTC().Truncate(time.Millisecond), By: t.who.Actor, Agent: agent, Caller: t.who.Name,
		Lease: t.engine.Lease, MaxAttempts: t.engine.MaxAttempts,
	}, err
}

// loadOwn reads one of the principal's plans. Another tenant's is unknown.
func (t *txn) loadOwn(id string) (*plan.Plan, error) {
	p, err := t.Load(id)
	if errors.Is(err, store.ErrNotFound) || err == nil && p.Tenant != t.who.Tenant {
		return nil, t.unknownPlan(id)
	}
	return p, err
}

// open reads the time after the plan, since it may have had to wait for it.
func (t *txn) open(id, agent string) (*plan.Plan, plan.Call, error) {
	p, err := t.loadOwn(id)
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
	err := t.Headers(layout.TagState(t.who.Tenant, false), func(h plan.Header) bool {
		recent = append(recent, h.ID)
		return len(recent) < 50
	})
	if err != nil {
		return err
	}
	return plan.Refuse(plan.UnknownPlan, "plan_id", "There is no plan %s.%s", text.Quote(id), text.Suggest(id, recent)).
		Advise(remedy.FindPlan{})
}

func (t *txn) change(id, agent string, fn func(*plan.Plan, plan.Call) error) error {
	p, call, err := t.open(id, agent)
	if err != nil {
		return err
	}
	return t.apply(p, call, fn)
}

// apply changes a plan that has been opened, and saves it.
func (t *txn) apply(p *plan.Plan, call plan.Call, fn func(*plan.Plan, plan.Call) error) (err error) {
	before := p.Header
	t.noteNeeded(p, call.Now)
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
	t.noteNeeds(p)
	return t.SaveChanges(p, before)
}

// add stores a new plan.
func (t *txn) add(p *plan.Plan) error {
	t.noteNeeds(p)
	return t.SaveNew(p)
}

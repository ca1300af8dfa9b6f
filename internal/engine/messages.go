package engine

import (
	"context"

	"github.com/planstep/planstep/plan"
)

// Inbox returns the messages that an agent has yet to get, and changes nothing. See plan.Plan.Inbox.
func (e *Engine) Inbox(ctx context.Context, planID, agent, repeatOf string) (inbox plan.Inbox, err error) {
	err = e.ViewAs(ctx, planID, agent, func(p *plan.Plan, call plan.Call) error {
		inbox = p.Inbox(call, repeatOf)
		return nil
	})
	return inbox, err
}

// MarkDelivered is for whoever has built the reply to an agent's accepted write. It is no part of
// that write, which may be committed by a job after its call has returned without the messages.
func (e *Engine) MarkDelivered(ctx context.Context, planID, agent string, seq int, write string) error {
	return e.change(ctx, planID, agent, func(p *plan.Plan, call plan.Call) error {
		p.MarkDelivered(call, seq, write)
		return nil
	})
}

// MessagesAfter returns, by plan id, the messages that came after the Seq given for each plan. It
// takes one transaction, and reads only the head of a plan that has none. Unknown plans are left out.
func (e *Engine) MessagesAfter(ctx context.Context, seen map[string]int) (map[string][]plan.Message, error) {
	found := map[string][]plan.Message{}
	err := e.read(ctx, func(t *txn) error {
		for id, seq := range seen {
			p, err := t.loadOwn(id)
			if plan.Problems(err).Has(plan.UnknownPlan) {
				continue
			} else if err != nil {
				return err
			}
			if messages := p.MessagesAfter(seq); messages != nil {
				found[id] = messages
			}
		}
		return nil
	})
	return found, err
}

package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Import stores documents as new plans of this workspace, all or none, and returns their headers.
func (e *Engine) Import(ctx context.Context, docs []*plan.Document) ([]plan.Header, error) {
	return e.ImportWith(ctx, docs, func(int, *plan.Plan, plan.Call) error { return nil })
}

// ImportWith is Import with a last word on each plan, before that is admitted.
func (e *Engine) ImportWith(
	ctx context.Context, docs []*plan.Document, prepare func(i int, p *plan.Plan, call plan.Call) error,
) ([]plan.Header, error) {
	for _, doc := range docs {
		if err := validate.Document(doc); err != nil {
			return nil, err
		}
	}
	origin, err := e.newOrigin(ctx)
	if err != nil {
		return nil, err
	}
	var headers []plan.Header
	err = e.write(ctx, Executor, func(t *txn) error {
		call, err := t.call("")
		if err != nil {
			return err
		}
		call.Ruled = origin.OnClosing()
		// A store takes many new keys fastest in their order.
		fresh := make([]plan.Header, len(docs))
		for i := range fresh {
			fresh[i] = origin.header(t)
		}
		slices.SortFunc(fresh, func(a, b plan.Header) int { return strings.Compare(a.ID, b.ID) })
		for i, doc := range docs {
			header := fresh[i]
			roomToReplan := max(e.MaxSteps, len(doc.Steps)/4)
			header.Cap = min(len(doc.Steps)+roomToReplan, validate.MaxSteps)
			p, err := plan.Import(call, header, doc)
			if err == nil {
				err = prepare(i, p, call)
			}
			if err := e.admit(p, err, nil); err != nil {
				return err
			}
			if !p.State.Closed() {
				p.NoteStart(call, origin.snapshot.Tree, origin.snapshot.Commit)
			}
			if err := origin.bind(t, p, call); err != nil {
				return err
			}
			if err := t.add(p); err != nil {
				return err
			}
			p.Secret = ""
			headers = append(headers, p.Header)
		}
		return nil
	})
	for _, h := range headers {
		if err == nil && !h.State.Closed() {
			e.keepSnapshots(h.ID, origin.snapshot.Tree)
		}
	}
	return headers, err
}

package tools

import (
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/tools/paging"
)

// historyPage lists the events of the plan, or with an id those of one step.
func (r planView) historyPage(stepID string, from int) []byte {
	count, event := r.Events, func(i int) plan.Event { return r.Event(i + 1) }
	if stepID != "" {
		var own []plan.Event
		for i := range count {
			if e := event(i); e.StepID == stepID {
				own = append(own, e)
			}
		}
		count, event = len(own), func(i int) plan.Event { return own[i] }
	}
	return paging.ListPage{
		From: from, Count: count,
		Item: func(i int, c *paging.Cutter) any {
			e := event(i)
			rest := inSteps + " and cursor " + paging.Cursor{Kind: paging.InEvent, Event: e.Seq}.String()
			return rewordEvent(e, func(s string) string { return c.Text(s, rest) })
		},
		Reply: func(c *paging.Cutter, page items, next paging.Cursor) any {
			return r.finish(getReply{Events: page}, c, next)
		},
	}.Encode()
}

// eventPage pages the texts of one event.
func (r planView) eventPage(from paging.Cursor) []byte {
	e := r.Event(from.Event)
	return paging.TextPage(from, func(w *paging.Window, next paging.Cursor) any {
		return r.finish(getReply{Events: items{text.JSON(rewordEvent(e, w.Text))}}, paging.Uncut(), next)
	})
}

func rewordEvent(e plan.Event, reword func(string) string) plan.Event {
	changes := e.Changes
	e.Explanation, e.Changes = reword(e.Explanation), nil
	for _, change := range changes {
		e.Changes = append(e.Changes, plan.FieldChange{Field: change.Field, From: reword(change.From), To: reword(change.To)})
	}
	return e
}

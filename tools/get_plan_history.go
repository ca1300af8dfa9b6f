package tools

import (
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// historyPage lists the events of the plan, or with an id those of one step.
func (r reading) historyPage(stepID string, from int) []byte {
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
	return listPage{
		from: from, count: count,
		item: func(i int, c *cutter) any {
			e := event(i)
			rest := inSteps + " and cursor " + cursor{kind: inEvent, event: e.Seq}.String()
			return rewordEvent(e, func(s string) string { return c.text(s, rest) })
		},
		reply: func(c *cutter, page items, next cursor) any { return r.finish(getReply{Events: page}, c, next) },
	}.encode()
}

// eventPage pages the texts of one event.
func (r reading) eventPage(from cursor) []byte {
	e := r.Event(from.event)
	return textPage(from, func(w *window, next cursor) any {
		return r.finish(getReply{Events: items{text.JSON(rewordEvent(e, w.text))}}, uncut(), next)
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

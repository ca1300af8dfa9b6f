package tools

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/plan"
)

// cursor is a place in a list or in a run of texts, written as "list:12".
type cursor struct {
	kind string
	// event is the history entry whose texts are paged.
	event  int
	offset int
}

const (
	inList  = "list"
	inPlans = "plans"
	inTexts = "text"
	inEvent = "event"
)

func (c cursor) String() string {
	switch c.kind {
	case "":
		return ""
	case inEvent:
		return fmt.Sprintf("%s:%d:%d", c.kind, c.event, c.offset)
	}
	return fmt.Sprintf("%s:%d", c.kind, c.offset)
}

// parseCursor reads a cursor of one of the kinds that a call can continue.
func parseCursor(sent string, kinds ...string) (cursor, error) {
	if sent == "" {
		return cursor{}, nil
	}
	for _, kind := range kinds {
		c := cursor{kind: kind}
		numbers := strings.TrimPrefix(sent, kind+":")
		if kind == inEvent {
			_, _ = fmt.Sscanf(numbers, "%d:%d", &c.event, &c.offset) // what does not scan does not print as sent
		} else {
			_, _ = fmt.Sscanf(numbers, "%d", &c.offset)
		}
		if c.String() == sent && c.offset >= 0 && c.offset < 1<<31 {
			return c, nil
		}
	}
	return cursor{}, badCursor(sent)
}

func badCursor(sent string) error {
	return plan.Refuse(plan.InvalidArguments, "cursor", "%s is not from a reply to this call. Repeat the call that gave it, or leave it out to start again.", text.Quote(sent))
}

// listPage is a reply that holds as much of a list as fits.
type listPage struct {
	from, count int
	item        func(i int, c *cutter) any
	// reply builds the whole from a run of items, and the cursor if more follow.
	reply func(c *cutter, items []json.RawMessage, next cursor) any
}

func (p listPage) encode() []byte {
	// Room for the names of the lists, which an empty reply leaves out.
	const listNames = 48
	if items, whole := p.fill(maxReply); whole {
		if reply := text.JSON(p.reply(uncut(), items, cursor{})); len(reply) <= maxReply {
			return reply
		}
	}
	last := cursor{kind: inList, offset: p.count}
	c := fitting(maxReply/2, func(c *cutter) any { return p.reply(c, nil, last) })
	frame := max(len(text.JSON(p.reply(c, nil, last))), len(text.JSON(p.reply(c, nil, cursor{}))))
	items, whole := p.fill(maxReply - frame - listNames)
	next := cursor{kind: inList, offset: p.from + len(items)}
	if whole {
		next = cursor{}
	}
	return text.JSON(p.reply(c, items, next))
}

// fill takes items while they fit. It cuts only one that leads a page.
func (p listPage) fill(room int) (items []json.RawMessage, whole bool) {
	for i := p.from; i < p.count; i++ {
		item := text.JSON(p.item(i, uncut()))
		if len(item) >= room {
			if len(items) > 0 {
				return items, false
			}
			item = fit(room-1, func(c *cutter) any { return p.item(i, c) })
		}
		items, room = append(items, item), room-len(item)-1
	}
	return items, true
}

// window picks a stretch out of a run of texts laid end to end, so that the
// stretches of successive pages join exactly.
type window struct {
	from, to, at int
}

func (w *window) text(s string) string {
	edge := func(offset int) int { return len(text.Prefix(s, max(offset-w.at, 0))) }
	part := s[edge(w.from):edge(w.to)]
	w.at += len(s)
	return part
}

// has takes the place of a value that cannot be split, and reports whether it is on this page.
func (w *window) has() bool {
	w.at += utf8.UTFMax
	return w.from < w.at && w.at <= w.to
}

// json keeps a value whole if it is small or falls on one page. Otherwise each
// page has {"$part": TEXT}, and those texts join to the value's JSON.
func (w *window) json(value json.RawMessage) json.RawMessage {
	if len(value) <= toolcall.MaxPlainOutputBytes {
		if value != nil && w.has() {
			return value
		}
		return nil
	}
	switch part := w.text(string(value)); len(part) {
	case 0:
		return nil
	case len(value):
		return value
	default:
		return text.JSON(map[string]string{"$part": part})
	}
}

func (w *window) list(names []string) []string {
	kept := []string{}
	for _, name := range names {
		if w.has() {
			kept = append(kept, name)
		}
	}
	return kept
}

// part runs build over the texts of one item, and reports whether any of it is on this page.
func (w *window) part(build func()) bool {
	start := w.at
	w.has()
	build()
	return start < w.to && w.from < w.at
}

// textPage returns the longest page from a cursor that fits. Build gets the next cursor, if there is one.
func textPage(from cursor, build func(w *window, next cursor) any) []byte {
	measure := &window{}
	build(measure, cursor{})
	page := func(to int) []byte {
		next := from
		if next.offset = to; to >= measure.at {
			next = cursor{}
		}
		return text.JSON(build(&window{from: from.offset, to: to}, next))
	}
	if measure.at-from.offset <= maxReply {
		if whole := page(max(measure.at, from.offset)); len(whole) <= maxReply {
			return whole
		}
	}
	least := from.offset + utf8.UTFMax
	return page(largest(least, max(least, min(measure.at-1, from.offset+maxReply)), func(to int) bool { return len(page(to)) <= maxReply }))
}

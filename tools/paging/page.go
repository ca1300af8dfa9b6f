package paging

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/plan"
)

// Cursor is a place in a list or in a run of texts, written as "list:12".
type Cursor struct {
	Kind string
	// Event is the history entry whose texts are paged.
	Event  int
	Offset int
}

// The kinds of cursor.
const (
	InList  = "list"
	InPlans = "plans"
	InTexts = "text"
	InEvent = "event"
)

func (c Cursor) String() string {
	switch c.Kind {
	case "":
		return ""
	case InEvent:
		return fmt.Sprintf("%s:%d:%d", c.Kind, c.Event, c.Offset)
	}
	return fmt.Sprintf("%s:%d", c.Kind, c.Offset)
}

// ParseCursor reads a cursor of one of the kinds that a call can continue.
func ParseCursor(sent string, kinds ...string) (Cursor, error) {
	if sent == "" {
		return Cursor{}, nil
	}
	for _, kind := range kinds {
		c := Cursor{Kind: kind}
		numbers := strings.TrimPrefix(sent, kind+":")
		if kind == InEvent {
			_, _ = fmt.Sscanf(numbers, "%d:%d", &c.Event, &c.Offset) // what does not scan does not print as sent
		} else {
			_, _ = fmt.Sscanf(numbers, "%d", &c.Offset)
		}
		if c.String() == sent && c.Offset >= 0 && c.Offset < 1<<31 {
			return c, nil
		}
	}
	return Cursor{}, BadCursor(sent)
}

// BadCursor refuses a cursor that the call cannot continue.
func BadCursor(sent string) error {
	return plan.Refuse(plan.InvalidArguments, "cursor", "%s is not from a reply to this call. Repeat the call that gave "+
		"it, or leave it out to start again.", text.Quote(sent))
}

// ListPage is a reply that holds as much of a list as fits.
type ListPage struct {
	From, Count int
	Item        func(i int, c *Cutter) any
	// Reply builds the whole from a run of items, and the cursor if more follow.
	Reply func(c *Cutter, items []json.RawMessage, next Cursor) any
}

// Encode returns the reply as JSON.
func (p ListPage) Encode() []byte {
	// Room for the names of the lists, which an empty reply leaves out.
	const listNames = 48
	if items, whole := p.fill(MaxReply); whole {
		if reply := text.JSON(p.Reply(Uncut(), items, Cursor{})); len(reply) <= MaxReply {
			return reply
		}
	}
	last := Cursor{Kind: InList, Offset: p.Count}
	c := Fitting(MaxReply/2, func(c *Cutter) any { return p.Reply(c, nil, last) })
	frame := max(len(text.JSON(p.Reply(c, nil, last))), len(text.JSON(p.Reply(c, nil, Cursor{}))))
	items, whole := p.fill(MaxReply - frame - listNames)
	next := Cursor{Kind: InList, Offset: p.From + len(items)}
	if whole {
		next = Cursor{}
	}
	return text.JSON(p.Reply(c, items, next))
}

// fill takes items while they fit. It cuts only one that leads a page.
func (p ListPage) fill(room int) (items []json.RawMessage, whole bool) {
	for i := p.From; i < p.Count; i++ {
		item := text.JSON(p.Item(i, Uncut()))
		if len(item) >= room {
			if len(items) > 0 {
				return items, false
			}
			item = Fit(room-1, func(c *Cutter) any { return p.Item(i, c) })
		}
		items, room = append(items, item), room-len(item)-1
	}
	return items, true
}

// Window picks a stretch out of a run of texts laid end to end, so that the
// stretches of successive pages join exactly.
type Window struct {
	from, to, at int
}

// Text returns the part of a text that is on this page.
func (w *Window) Text(s string) string {
	edge := func(offset int) int { return len(text.Prefix(s, max(offset-w.at, 0))) }
	part := s[edge(w.from):edge(w.to)]
	w.at += len(s)
	return part
}

// Has takes the place of a value that cannot be split, and reports whether it is on this page.
func (w *Window) Has() bool {
	w.at += utf8.UTFMax
	return w.from < w.at && w.at <= w.to
}

// JSON keeps a value whole if it is small or falls on one page. Otherwise each
// page has {"$part": TEXT}, and those texts join to the value's JSON.
func (w *Window) JSON(value json.RawMessage) json.RawMessage {
	if len(value) <= toolcall.MaxPlainOutputBytes {
		if value != nil && w.Has() {
			return value
		}
		return nil
	}
	switch part := w.Text(string(value)); len(part) {
	case 0:
		return nil
	case len(value):
		return value
	default:
		return text.JSON(map[string]string{"$part": part})
	}
}

// List returns the names that are on this page.
func (w *Window) List(names []string) []string {
	kept := []string{}
	for _, name := range names {
		if w.Has() {
			kept = append(kept, name)
		}
	}
	return kept
}

// Part runs build over the texts of one item, and reports whether any of it is on this page.
func (w *Window) Part(build func()) bool {
	start := w.at
	w.Has()
	build()
	return start < w.to && w.from < w.at
}

// TextPage returns the longest page from a cursor that fits. Build gets the next cursor, if there is one.
func TextPage(from Cursor, build func(w *Window, next Cursor) any) []byte {
	measure := &Window{}
	build(measure, Cursor{})
	page := func(to int) []byte {
		next := from
		if next.Offset = to; to >= measure.at {
			next = Cursor{}
		}
		return text.JSON(build(&Window{from: from.Offset, to: to}, next))
	}
	if measure.at-from.Offset <= MaxReply {
		if whole := page(max(measure.at, from.Offset)); len(whole) <= MaxReply {
			return whole
		}
	}
	least := from.Offset + utf8.UTFMax
	return page(Largest(least, max(least, min(measure.at-1, from.Offset+MaxReply)),
		func(to int) bool { return len(page(to)) <= MaxReply }))
}
